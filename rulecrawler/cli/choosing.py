"""The options by which `search` and `export` choose items."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from rulecrawler.search.query import Query
    from rulecrawler.store.queries.entries import Entry

Site = Annotated[str, typer.Option("--app", metavar="NAME", help="Only this site.", show_default=False)]
Area = Annotated[str, typer.Option("--area", metavar="NAME", help="Only this section.", show_default=False)]
_MANY_UNINDEXED = 10_000


@contextmanager
def chosen_entries(site: str, area: str, query: "Query | None", **options: Any) -> Iterator[Iterator["Entry"]]:
    from rulecrawler.store.db.migrate import open_database
    from rulecrawler.store.queries.entries import entries, snapshot
    from rulecrawler.store.queries.keyset import Scope
    from rulecrawler.store.queries.sections import check_section
    from rulecrawler.store.search.query import unindexed

    with open_database() as database, snapshot(database) as session:
        check_section(session, site, area)
        if query and unindexed(session, _MANY_UNINDEXED) == _MANY_UNINDEXED:
            print("Many items are not indexed yet, so this is slow; the next crawl indexes them.", file=sys.stderr)
        yield entries(session, Scope(site, area), query, **options)
