"""`merge`."""

from typing import Annotated

import typer

from rulecrawler.cli.output import Json, print_json, print_table, say
from rulecrawler.core.text.display import counted, masked_address

app = typer.Typer()


@app.command()
def merge(
    apply: Annotated[bool, typer.Option("--apply", help="Merge them; without it, they are only shown.")] = False,
    as_json: Json = False,
) -> None:
    """Find the notices that were stored again when a site changed its links, and make one item of each.

    \b
    rulecrawler merge
    rulecrawler merge --apply
    """
    from rulecrawler.actions.merge import merge_duplicates
    from rulecrawler.store.db.migrate import open_database

    with open_database() as database:
        found = [
            {
                "rule_id": rule_id,
                "id": kept.id,
                "title": kept.title,
                "url": masked_address(copies[-1].url),
                "duplicates": [copy.id for copy in copies],
            }
            for rule_id, (kept, *copies) in merge_duplicates(database, apply)
        ]
    if as_json:
        return print_json(found)
    if not found:
        return say("No notice is stored twice.")
    print_table(["rule", "item", "title", "link from now on", "duplicates"], [list(one.values()) for one in found])
    notices = counted(len(found), "notice")
    return say(f"Merged {notices}." if apply else f"{notices} stored more than once. Next: rulecrawler merge --apply")
