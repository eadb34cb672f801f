"""`-s`, which every command that fetches takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rulecrawler.fetch.service import FetchService
    from rulecrawler.store.db.connection import Database

ScrapySettings = Annotated[
    list[str] | None, typer.Option("-s", "--set", metavar="NAME=VALUE", help="A Scrapy setting, as in a crawl.")
]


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
