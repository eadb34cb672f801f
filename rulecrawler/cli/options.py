"""Options that several commands share."""

import sys
from collections.abc import Iterable, Iterator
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

Sites = Annotated[list[str] | None, typer.Option("--app", metavar="NAME", help="Only this site; may be repeated.")]
Areas = Annotated[list[str] | None, typer.Option("--area", metavar="NAME", help="Only this section; may be repeated.")]
Tags = Annotated[list[str] | None, typer.Option("--tag", metavar="NAME", help="Only rules with it; may be repeated.")]
Sort = Annotated[str, typer.Option(metavar="FIELD", help="By a field; -FIELD is highest first.", show_default=False)]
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
def chosen_entries(
    names: Iterable[list[str] | None], words: str | None, **options: Any
) -> Iterator[tuple["Query | None", Iterator["Entry"]]]:
    """`names` are the sites, the sections and the tags."""
    from rulecrawler.search.syntax import QueryError
    from rulecrawler.store.db.migrate import open_database
    from rulecrawler.store.queries.entries import entries, snapshot
    from rulecrawler.store.queries.scope import Scope, resolved
    from rulecrawler.store.search.filters import parsed
    from rulecrawler.store.search.query import unindexed

    apps, areas, tags = (tuple(filter(None, given or ())) for given in names)
    with open_database() as database, snapshot(database) as session:
        scope = resolved(session, Scope(apps, areas, tags=tags))
        try:
            query = None if words is None else parsed(session, words)
            found = entries(session, scope, query, **options)
        except QueryError as error:
            raise typer.BadParameter(str(error)) from None
        if query and unindexed(session, _MANY_UNINDEXED) == _MANY_UNINDEXED:
            print("Many items are not indexed yet, so this is slow; the next crawl indexes them.", file=sys.stderr)
        yield query, found
