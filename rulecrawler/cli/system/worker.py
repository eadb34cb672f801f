"""`worker`."""

import datetime as dt
import os
from importlib.util import find_spec
from typing import Annotated

import typer

from rulecrawler.cli.options import overrides
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.text.display import printable

app = typer.Typer()


@app.command()
def worker(
    cron: Annotated[str, typer.Option(help="When each shard is due, as in a crontab, in UTC.")] = "*/10 * * * *",
    shards: Annotated[int, typer.Option(min=1, max=256, help="Into how many jobs the hosts are split.")] = 8,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, help="Crawls at a time on this worker.  [default: one a core]")
    ] = None,
    deadline: Annotated[
        float, typer.Option(min=0.01, max=10_000, metavar="MINUTES", help="Stop a crawl after this long.")
    ] = 60,
    settings: Annotated[
        list[str] | None, typer.Option("-s", metavar="NAME=VALUE", help="A Scrapy setting for the crawls.")
    ] = None,
) -> None:
    """Take a share of the crawling from a queue in Postgres. Give all workers the same --cron and --shards.

    \b
    rulecrawler worker
    rulecrawler worker --cron '*/5 * * * *' --shards 32 --jobs 4
    """
    from rulecrawler.core import environment
    from rulecrawler.store.db.connection import Database
    from rulecrawler.store.db.migrate import open_database

    for setting in settings or ():
        if "=" not in setting or setting.startswith("DATABASE_URL="):
            raise typer.BadParameter("write NAME=VALUE; the database comes from the environment", param_hint="-s")
    overrides(settings)
    if not Database().is_postgres:
        raise RulecrawlerError(
            "workers share their queue through Postgres, and this database is SQLite; "
            "move with: rulecrawler copy postgresql://..., then set DATABASE_URL"
        )
    if not find_spec("procrastinate"):
        raise RulecrawlerError("workers need the extra 'cluster'; in the project's folder: pip install '.[cluster]'")
    from rulecrawler.cluster.worker import Schedule, Timings, Worker, is_cron

    if not is_cron(cron):
        raise typer.BadParameter("write the five fields of a crontab, such as '*/10 * * * *'", param_hint="--cron")
    environment.check()
    schedule = Schedule(cron, shards, jobs or os.cpu_count() or 1, deadline * 60, settings or [])
    with open_database(upgrade=True) as database:
        Worker(database, schedule, _log, Timings()).run()


def _log(line: str) -> None:
    print(f"{dt.datetime.now(dt.UTC):%Y-%m-%d %H:%M:%S} {printable(line)}", flush=True)
