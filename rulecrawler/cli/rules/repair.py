"""`repair`."""

import datetime as dt
from collections import Counter
from typing import Annotated

import typer

from rulecrawler.cli.options import ScrapySettings, as_in_a_crawl
from rulecrawler.cli.output import Json, print_json, say, sum_up
from rulecrawler.core.errors import RulecrawlerError

app = typer.Typer()


@app.command()
def repair(
    rule_ids: Annotated[list[int] | None, typer.Argument(metavar="[ID...]", show_default=False)] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Save the repairs that are proved.")] = False,
    accept: Annotated[
        bool, typer.Option("--accept", help="Save the drafts of the named rules, even if they are unproved.")
    ] = False,
    settings: ScrapySettings = None,
    as_json: Json = False,
) -> None:
    """Propose new expressions, a new address or paging for these rules, or for all that are broken or degraded.

    A repair is proved if it reads items again that the rule has read before.
    Exits 3 if a rule has no proved or accepted repair.

    \b
    rulecrawler repair 12
    rulecrawler repair --apply
    rulecrawler repair 12 --accept
    """
    if accept and not rule_ids:
        raise typer.BadParameter("name the rules whose drafts you have looked at", param_hint="--accept")
    from rulecrawler.actions.repair.run import repair_rules
    from rulecrawler.cli.rules import repair_output

    reports = []
    with as_in_a_crawl(settings) as (database, service):
        for repaired in repair_rules(database, service, rule_ids or [], apply, dt.datetime.now(dt.UTC), accept):
            reports.append(repair_output.as_data(repaired))
            if not as_json:
                repair_output.show(repaired)
    outcomes = Counter(report["outcome"] for report in reports)
    if as_json:
        print_json(reports)
    elif reports:
        has_saved = outcomes["repaired"] or outcomes["accepted"]
        sum_up(outcomes, "rule", "rulecrawler crawl" if has_saved else None)
    elif not rule_ids:
        say("No rule is broken or degraded.")
    if missing := sorted(set(rule_ids or []) - {report["rule_id"] for report in reports}):
        raise RulecrawlerError(f"there is no rule {', '.join(map(str, missing))}; see: rulecrawler status")
    raise typer.Exit(3 if outcomes["unproved"] or outcomes["failed"] else 0)
