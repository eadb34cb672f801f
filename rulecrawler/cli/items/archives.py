"""`import`: what other crawlers have saved."""

import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulecrawler.cli.output import Json, print_json, say
from rulecrawler.core.errors import BadRule, RulecrawlerError
from rulecrawler.core.text.display import counted, one_line

if TYPE_CHECKING:
    from rulecrawler.archives.entries import Problem
    from rulecrawler.archives.importer import Tally


def import_archives(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Mirror folders, WARC and ARC files.")],
    app_name: Annotated[
        str | None, typer.Option("--app", metavar="NAME", help="The items' app_name; without it, their host.")
    ] = None,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The address of a folder that isn't named for its host.")
    ] = None,
    rule_id: Annotated[
        int | None, typer.Option("--rule", metavar="ID", help="Run this rule over its archived list pages.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Make items, with their text, of the pages that Heritrix or wget saved. Exits 3 if some of it can't be read.

    \b
    rulecrawler import jobs/2014/mirror crawls/*.warc.gz
    rulecrawler import saved/ --base-url https://example.org/news/ --app 'Example Town'
    rulecrawler import crawls/ --rule 12
    """
    from rulecrawler.archives.files import Archives
    from rulecrawler.archives.importer import Tally, import_pages
    from rulecrawler.archives.list_import import recover
    from rulecrawler.core import environment
    from rulecrawler.rules.row import RuleRow
    from rulecrawler.rules.rule import Rule
    from rulecrawler.store.db.migrate import open_database
    from rulecrawler.store.rules import rules

    if rule_id is not None and app_name is not None:
        raise typer.BadParameter("--app can't go with --rule, whose items take the rule's names")
    environment.check()
    archives, zone, progress = Archives(paths, base_url), environment.default_zone(), _Progress(as_json)
    tally, is_complete = Tally(on_progress=progress.show, on_problem=progress.tell), False
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with open_database() as database, suppress(KeyboardInterrupt):
        try:
            if rule_id is None:
                import_pages(database, archives, one_line(app_name or "") or None, zone, tally)
            else:
                with database.reading() as session:
                    row = RuleRow(rules.rule_row(session, rule_id))
                try:
                    rule = Rule(row, zone)
                except BadRule as problem:
                    raise RulecrawlerError(f"{row.label}: {problem}") from None
                recover(database, archives, rule, tally)
            is_complete = True
        finally:
            progress.clear()
    _sum_up(tally, progress.problems, as_json)
    if not is_complete:
        raise RulecrawlerError("interrupted; what was read is stored, and the same command does the rest")
    raise typer.Exit(3 if tally.problems else 0)


class _Progress:
    """On standard error: one line that is rewritten on a terminal, and elsewhere a new one now and then."""

    def __init__(self, keeps_problems: bool) -> None:
        self.problems: list[dict[str, str]] = []
        self._keeps_problems, self._is_terminal = keeps_problems, sys.stderr.isatty()
        self._seconds = 0.2 if self._is_terminal else 5
        self._next = time.monotonic() + self._seconds

    def show(self, tally: "Tally") -> None:
        if time.monotonic() >= self._next:
            self._next = time.monotonic() + self._seconds
            self.clear()
            line = f"{tally.stage}: {tally.seen:,} looked at, {counted(tally.items_new, 'new item')}"
            print(line, end="" if self._is_terminal else "\n", file=sys.stderr, flush=True)

    def tell(self, problem: "Problem") -> None:
        place, cause = one_line(problem.place), one_line(problem.cause)
        if self._keeps_problems:
            self.problems.append({"place": place, "cause": cause})
        self.clear()
        print(f"{place}: {cause}", file=sys.stderr)

    def clear(self) -> None:
        if self._is_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _sum_up(tally: "Tally", problems: list[dict[str, str]], as_json: bool) -> None:
    if as_json:
        counts = {"pages": tally.pages, "items_new": tally.items_new, "articles_new": tally.articles_new}
        return print_json(counts | {"skipped": dict(tally.skipped), "problems": problems})
    new = f"{counted(tally.items_new, 'new item')}, {counted(tally.articles_new, 'new article')}"
    say(f"{counted(tally.pages, 'page')} read: {new}.")
    if tally.skipped:
        say(f"Skipped: {', '.join(reason.counted(number) for reason, number in tally.skipped.most_common())}.")
    if tally.problems:
        say(f"{counted(tally.problems, 'place')} could not be read.")
    return None
