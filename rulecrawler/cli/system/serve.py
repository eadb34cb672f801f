"""`serve`."""

import sys
from contextlib import ExitStack
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Annotated

import typer

from rulecrawler.cli.options import ScrapySettings, overrides
from rulecrawler.cli.output import say
from rulecrawler.cli.system import users

app = typer.Typer()
app.add_typer(users.app, name="user")

Port = Annotated[int, typer.Option(min=0, max=65535, metavar="P", help="0 takes any that is free.")]
DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000
_MINUTES_IN_A_YEAR = 365 * 24 * 60


@app.command()
def serve(
    host: Annotated[str, typer.Option(metavar="H", help="0.0.0.0 lets other machines in.")] = DEFAULT_HOST,
    port: Port = DEFAULT_PORT,
    admin: Annotated[bool, typer.Option("--admin", help="Add the console, at /admin, behind a login.")] = False,
    private: Annotated[bool, typer.Option("--private", help="Show nothing to a visitor who is no user.")] = False,
    crawl_every: Annotated[
        float | None, typer.Option(metavar="MINUTES", help="Also run the crawl: at once, and then this often.")
    ] = None,
    trusted_proxy: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ADDRESS",
            envvar="RULECRAWLER_TRUSTED_PROXIES",
            help="Believe X-Forwarded-* headers from this IP address or network too, besides this machine.",
        ),
    ] = None,
    settings: ScrapySettings = None,
) -> None:
    """Serve the website, with its search and feeds, until Ctrl-C. With no options it only reads.

    \b
    rulecrawler serve
    rulecrawler serve --admin --crawl-every 30
    rulecrawler serve --host 0.0.0.0 --trusted-proxy 172.16.0.0/12
    """
    from rulecrawler.core import environment
    from rulecrawler.store.db.migrate import open_database
    from rulecrawler.web import create_app
    from rulecrawler.web.crawls import Crawls
    from rulecrawler.web.server import listening

    if crawl_every is not None and not 0 < crawl_every <= _MINUTES_IN_A_YEAR:
        raise typer.BadParameter("give a number of minutes above 0, and up to a year", param_hint="--crawl-every")
    proxies = _networks(trusted_proxy or [])
    given = overrides(settings) if settings else {}
    environment.check()
    with ExitStack() as stack:
        database = stack.enter_context(open_database(given.get("DATABASE_URL")))
        site, crawls = create_app(database, proxies, private), Crawls(database, given)
        if admin:
            from rulecrawler.web.admin import console

            stack.enter_context(console(site, crawls))
        elif private:
            from rulecrawler.web.admin import install_login

            install_login(site)
        address, run = stack.enter_context(listening(site, host, port))
        say(f"Serving on {address} (Ctrl-C stops it)")
        say(f"Database: {database.name}")
        if admin:
            say(f"Console: {address}admin{users.advice_if_nobody(database)}")
        elif private:
            say(f"Login: {address}admin/login")
        sys.stdout.flush()
        if crawl_every:
            crawls.repeat(crawl_every)
        run()


def _networks(texts: list[str]) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(name, strict=False) for text in texts for name in text.replace(",", " ").split()]
    except ValueError as error:
        advice = "write, for instance, 10.0.0.5 or 172.16.0.0/12"
        raise typer.BadParameter(f"{error}; {advice}", param_hint="--trusted-proxy") from None
