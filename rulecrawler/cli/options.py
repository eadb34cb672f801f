"""Options that several commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from rulecrawler.fetch.service import FetchService
    from rulecrawler.store.db.connection import Database

ScrapySettings = Annotated[
    list[str] | None, typer.Option("-s", "--set", metavar="NAME=VALUE", help="A Scrapy setting, as in a crawl.")
]
if TYPE_CHECKING:
    from rulecrawler.search.query import Query
    from rulecrawler.store.queries.entries import Entry

Site = Annotated[str, typer.Option("--app", metavar="NAME", help="Only this site.", show_default=False)]
Area = Annotated[str, typer.Option("--area", metavar="NAME", help="Only this section.", show_default=False)]
_MANY_UNINDEXED = 10_000


def overrides(settings: list[str] | None) -> dict[str, str]:
    """The settings by name. A wrong one is wrong usage."""
    from rulecrawler.fetch.settings import BadSetting, crawl_settings

    if not all("=" in setting for setting in settings or ()):
        raise typer.BadParameter("write NAME=VALUE", param_hint="-s")
    given = dict(setting.split("=", 1) for setting in settings or ())
    try:
        crawl_settings(given)
    except BadSetting as error:
        raise typer.BadParameter(str(error)) from None
    return given


@contextmanager
def as_in_a_crawl(settings: list[str] | None) -> Iterator[tuple["Database", "FetchService"]]:
    """The database and the fetching that a crawl with these settings would have."""
    from rulecrawler.core import environment
    from rulecrawler.fetch.service import fetching
    from rulecrawler.store.db.migrate import open_database

    given = overrides(settings)
    environment.check()
    with open_database(given.get("DATABASE_URL")) as database, fetching(given) as service:
        yield database, service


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
