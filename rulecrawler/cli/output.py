"""Printing. Whatever comes from a page or a rule is shown as text, never as markup or a control sequence."""

import datetime as dt
import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import typer

from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.text.display import counted, printable

Json = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]

_COLOURS = {"broken": "red", "degraded": "yellow", "stale": "yellow", "ok": "green", "new": "cyan", "disabled": "dim"}


def say(text: str = "") -> None:
    print(printable(text))


def print_json(value: Any) -> None:
    text = json.dumps(value, ensure_ascii=sys.stdout.encoding.lower() != "utf-8", indent=2, default=_as_text)
    print("".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in text))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A short one is fitted to the terminal. In a pipe, or when it is long, each row is one whole line."""
    from rich.cells import cell_len

    cells = [[cell(value) for value in row] for row in rows]
    if sys.stdout.isatty() and len(cells) <= 500:
        return _print_fitted(columns, cells)
    lines = [[cell(name) for name in columns], *cells]
    widths = [min(60, max(cell_len(line[index]) for line in lines)) for index in range(len(columns))]
    for line in lines:
        print(
            "  ".join(text + " " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)).rstrip()
        )
    return None


def _print_fitted(columns: Sequence[str], cells: list[list[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(
        *(Column(Text(cell(name)), overflow="fold") for name in columns), box=box.SIMPLE_HEAD, show_edge=False
    )
    for row in cells:
        styles = (_COLOURS.get(text, "") if name == "health" else "" for name, text in zip(columns, row, strict=True))
        table.add_row(*map(Text, row, styles))
    Console().print(table)


def sum_up(outcomes: Counter[str], noun: str, next_command: str | None) -> None:
    counts = ", ".join(f"{number:,} {outcome}" for outcome, number in outcomes.items())
    say(f"{counted(outcomes.total(), noun)}: {counts}." + (f" Next: {next_command}" if next_command else ""))


def cell(value: Any) -> str:
    if isinstance(value, dt.datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}"
    return "" if value is None else " ".join(printable(str(value)).split())


def read_bytes(path: Path) -> bytes:
    """Of a user's file; `-` is standard input."""
    try:
        return sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    except OSError as error:
        raise RulecrawlerError(f"{path}: {error.strerror}") from None


def read_text(path: Path) -> str:
    return text_of_file(path, read_bytes(path))


def text_of_file(path: Path, data: bytes) -> str:
    """UTF-8, with or without a BOM, and with any kind of line end."""
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise RulecrawlerError(f"{path}, line {line}: this is not UTF-8; save the file as UTF-8") from None


def _as_text(value: Any) -> str:
    return value.isoformat() if isinstance(value, dt.date) else str(value)


@contextmanager
def written(path: Path) -> Iterator[BinaryIO]:
    """An earlier file is replaced only by a whole one."""
    is_stdout = str(path) == "-"
    is_file = not is_stdout and not path.is_symlink() and (path.is_file() or not path.exists())
    draft = path.with_name(f"{path.name}.part") if is_file else path
    try:
        with open(1 if is_stdout else draft, "wb", closefd=not is_stdout) as file:
            yield file
        if is_file:
            draft.replace(path)
    except BrokenPipeError:
        raise typer.Exit from None
    except OSError as error:
        raise RulecrawlerError(f"{'standard output' if is_stdout else path}: {error.strerror}") from None
    finally:
        if is_file and draft.is_file():
            draft.unlink()
