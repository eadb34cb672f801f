"""A rule as a file gives it, with the places for its errors."""

import re
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.text.display import one_line

_LONGEST_SLUG = 60


class FileError(RulecrawlerError):
    def __init__(self, file: str, line: int, key: str | None, cause: object) -> None:
        about = f", {one_line(key, 60)}" if key else ""
        super().__init__(f"{file}, line {line}{about}: {cause}")


@dataclass
class FiledRule:
    file: str
    line: int
    columns: dict[str, Any] = field(default_factory=dict)  # None is a value that is erased on purpose
    lines: dict[str, int] = field(default_factory=dict)  # of each column

    def error(self, key: str, cause: object) -> FileError:
        return FileError(self.file, self.lines.get(key, self.line), key, cause)


def new_slug(names: str, taken: Container[str]) -> str:
    stem = "-".join(re.findall(r"[^\W_]+", names.casefold()))[:_LONGEST_SLUG].rstrip("-") or "rule"
    slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in slugs if slug not in taken)
