"""The `rulecrawler` command. Each module parses, calls and prints; heavy imports wait until a command needs them."""

import sys
from importlib import import_module
from typing import Annotated, Any

import typer

from rulecrawler import __version__
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.safe import one_line

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
# The modules that hold commands, in the order of the help.
_MODULES = """demo crawling notifying adding repairing testing health serving searching exporting
    pages rule_files merging database cluster""".split()
for name in _MODULES:
    app.add_typer(import_module(f"rulecrawler.cli.{name}").app)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"rulecrawler {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    """Follow list pages that have no feed. DATABASE_URL names the database; unset, it is rulecrawler.db."""


def main() -> None:
    output: Any = sys.stdout
    output.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="rulecrawler")
    except RulecrawlerError as error:
        sys.exit(f"rulecrawler: {one_line(error)}")
