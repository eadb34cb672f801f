"""The `rulecrawler` command. Each module parses, calls and prints; heavy imports wait until a command needs them."""

import gc
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated, Any

import typer

from rulecrawler import __version__
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.text.display import one_line

# The modules and their commands, in the order of the help. Only the one that is called for is loaded.
MODULES = {
    "system.demo": ["demo"],
    "system.crawl": ["crawl"],
    "items.notify": ["subscribe", "notify"],
    "rules.add": ["add"],
    "rules.repair": ["repair"],
    "rules.test": ["test"],
    "rules.status": ["status", "history"],
    "system.serve": ["serve", "user"],
    "items.search": ["search"],
    "items.export": ["export"],
    "rules.page": ["page", "import"],
    "rules.files": ["rules"],
    "items.merge": ["merge"],
    "system.database": ["migrate", "sql", "copy", "backup"],
    "system.worker": ["worker"],
}
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # imports make that many, and next to none is garbage


def command_line(modules: Iterable[str] = MODULES) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_options)
    for name in modules:
        app.add_typer(import_module(f"rulecrawler.cli.{name}").app)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"rulecrawler {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    """Follow list pages that have no feed. DATABASE_URL names the database; unset, it is rulecrawler.db."""


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    output: Any = sys.stdout
    output.reconfigure(errors="backslashreplace")
    called = [module for module, commands in MODULES.items() if set(sys.argv[1:2]).intersection(commands)]
    try:
        command_line(called or MODULES)(prog_name="rulecrawler")
    except RulecrawlerError as error:
        sys.exit(f"rulecrawler: {one_line(error)}")
    finally:
        gc.freeze()  # or Python would search all modules for garbage on its way out
