"""A row of `rules` as plain data. It can be named, compared and scheduled even if it is invalid."""

import datetime as dt
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from rulecrawler.core.text.display import one_line
from rulecrawler.core.urls.identity import digest
from rulecrawler.rules.columns import COLUMNS
from rulecrawler.rules.request.source import host_in


def label(rule_id: int, app_name: str, info_area: str | None) -> str:
    """Such as `rule 12 (Physics / Notices)`."""
    names = f"{app_name} / {info_area}" if info_area else app_name
    return f"rule {rule_id} ({one_line(names, 120)})"


class RuleRow:
    def __init__(self, columns: Mapping[str, Any]) -> None:
        self.id: int = columns.get("id") or 0
        self.app_name = str(columns.get("app_name") or "")
        self.info_area = str(columns["info_area"]) if columns.get("info_area") else None
        self.given = {name: value for name, value in columns.items() if _is_given(name, value)}

    def __getitem__(self, name: str) -> Any:
        """The column's value, or else its default."""
        return self.given.get(name, COLUMNS[name].default)

    def edited(self, changes: Mapping[str, Any]) -> "RuleRow":
        return RuleRow({**self.given, **changes})

    @property
    def label(self) -> str:
        return label(self.id, self.app_name, self.info_area)

    @cached_property
    def host(self) -> str:
        return host_in(self["crawl_url"])

    @property
    def interval(self) -> dt.timedelta:
        """The least time between two runs. A value that can't be used is none, so that a run reports it."""
        minutes = self["interval_minutes"]
        least, most = COLUMNS["interval_minutes"].bounds
        return dt.timedelta(minutes=minutes if isinstance(minutes, int) and least <= minutes <= most else 0)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with every edit, but for the slug that an export gives the rule."""
        return digest(repr(sorted(column for column in self.given.items() if column[0] != "slug")))

    @cached_property
    def reading_fingerprint(self) -> str:
        """Changes with the edits that may give a row another title, link, date or identity."""
        names = {name for name in self.given if name != "id" and COLUMNS[name].changes_reading}
        if self["dedupe_by"] == "title" or self["linkless"]:
            names.add("app_name")
        return digest(repr([(name, self[name]) for name in sorted(names)]))


def _is_given(name: str, value: Any) -> bool:
    """NULL, an empty text and the default all mean the same."""
    if value is None or value == "":
        return False
    return value != COLUMNS[name].default if name in COLUMNS else name == "id"
