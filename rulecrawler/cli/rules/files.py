"""`rules export`, `rules apply` and `rules schema`."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rulecrawler.cli.output import Json, print_json, read_bytes, say, text_of_file, written
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.text.display import counted, mask, printable

if TYPE_CHECKING:
    from rulecrawler.actions.rule_files.file_rule import FiledRule
    from rulecrawler.actions.rule_files.sync import RuleDifference

app = typer.Typer()
commands = typer.Typer(help="Keep the rules in files, and in git.", no_args_is_help=True)
app.add_typer(commands, name="rules")


@commands.command()
def export(
    file: Annotated[Path, typer.Argument(help="Without it, standard output.", show_default=False)] = Path("-"),
) -> None:
    """Write the rules as YAML, without defaults and secrets. A rule that has no slug gets one.

    \b
    rulecrawler rules export rules.yaml
    """
    from rulecrawler.actions.rule_files.sync import exported
    from rulecrawler.actions.rule_files.yaml_file import write_rules
    from rulecrawler.store.db.migrate import open_database

    with open_database() as database:
        text = write_rules(exported(database, _warn))
    with written(file) as output:
        output.write(text.encode())


@commands.command()
def apply(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="YAML, or FreshRSS's OPML.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the difference, and change nothing.")] = False,
    prune: Annotated[bool, typer.Option("--prune", help="Disable the rules that the files don't have.")] = False,
    as_json: Json = False,
) -> None:
    """Make the rules match these files by slug, all or nothing, and show the difference.

    \b
    rulecrawler rules apply rules/*.yaml --prune
    rulecrawler rules apply freshrss.opml --dry-run
    """
    from rulecrawler.actions.rule_files.sync import apply_rules
    from rulecrawler.store.db.migrate import open_database

    filed = [rule for path in files for rule in _rules_in(path)]
    if prune and not filed:
        raise RulecrawlerError("the files hold no rule, so --prune would disable them all")
    with open_database() as database:
        differences = list(map(_as_data, apply_rules(database, filed, prune, dry_run)))
    if as_json:
        return print_json(differences)
    for difference in differences:
        _show(difference)
    outcomes = Counter(difference["outcome"] for difference in differences)
    summary = ", ".join(f"{number:,} {outcome}" for outcome, number in outcomes.items()) or "no difference"
    return say(f"{counted(len(filed), 'rule')} read: {summary}." + " Nothing was changed." * dry_run)


@commands.command()
def schema() -> None:
    """Print the JSON Schema of a rule file."""
    from rulecrawler.actions.rule_files.yaml_file import json_schema

    print_json(json_schema())


def _rules_in(path: Path) -> list["FiledRule"]:
    from rulecrawler.actions.rule_files.opml import read_opml
    from rulecrawler.actions.rule_files.yaml_file import read_rules

    data = read_bytes(path)
    start = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"<") or path.suffix.lower() in (".opml", ".xml"):
        return read_opml(str(path), start, _warn)
    return read_rules(str(path), text_of_file(path, data))


def _warn(message: str) -> None:
    print(f"rulecrawler: {printable(message)}", file=sys.stderr)


def _as_data(difference: "RuleDifference") -> dict[str, Any]:
    from rulecrawler.rules.secrets import replace_secrets

    def shown(name: str, value: Any) -> Any:
        return replace_secrets(name, value, mask) if isinstance(value, str) else value

    columns = {
        name: {"old": shown(name, old), "new": shown(name, new)} for name, (old, new) in difference.columns.items()
    }
    return difference._asdict() | {"columns": columns}


def _show(difference: dict[str, Any]) -> None:
    rule = f" (rule {difference['rule_id']})" if difference["rule_id"] else ""
    say(f"{difference['outcome']}: {difference['slug'] or 'no slug'}{rule}")
    for name, values in difference["columns"].items():
        old = "" if difference["outcome"] == "added" else f"{values['old']!r} -> "
        say(f"  {name}: {old}{values['new']!r}")
