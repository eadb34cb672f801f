"""A rule that is checked, compiled and ready to run."""

import datetime as dt
import re
from typing import Any
from urllib.parse import quote

from rulecrawler.core.i18n import Phrase
from rulecrawler.core.text.display import one_line
from rulecrawler.core.text.secrecy import MASK
from rulecrawler.core.urls.parts import join
from rulecrawler.dates.formats import DateFormat
from rulecrawler.expressions.field import Field
from rulecrawler.rules.extra_fields import parse_fields
from rulecrawler.rules.request.source import read_source
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.validation import Checker


class Rule:
    """Raises BadRule, with every column that can't be used. `zone` stands in for a NULL `timezone`."""

    def __init__(self, row: RuleRow, zone: dt.tzinfo = dt.UTC) -> None:
        check = Checker(row.given)
        self.row, self.id = row, row.id
        self.source = read_source(check, zone)
        self.timezone = self.source.timezone
        if not row.app_name:
            check.refuse("app_name", Phrase("it is empty"))
        self._read_rows(check)
        self._read_fields(check)
        self._read_identity(check)
        self._read_running(check)
        check.finish()

    def __reduce__(self) -> tuple[Any, ...]:
        return Rule, (self.row, self.timezone)

    @property
    def is_paged(self) -> bool:
        return self.source.is_numbered or bool(self.next_page_selector)

    @property
    def reads_articles(self) -> bool:
        """Whether a crawl follows the items' links."""
        return self.fetch_articles or self.fetch_attachments or bool(self.article_fields)

    @property
    def looks_outside_rows(self) -> bool:
        """Whether a field's selector may reach beyond its own row."""
        expressions = [self.title, self.url, self.date, *(field.expression for field in self.row_fields)]
        selectors = [self.summary_selector, *(expression.selector for expression in expressions)]
        return any(selector and selector.looks_outside for selector in selectors)

    def _read_rows(self, check: Checker) -> None:
        self.area_begin = check.text("area_begin")
        self.area_end = check.text("area_end")
        self.item_regex = check.pattern("item_regex")
        self.item_selector = check.selector("item_selector")
        self.remove_regex = check.pattern("remove_regex")
        if not check.has("item_regex") and not check.has("item_selector"):
            check.refuse("item_regex", Phrase("a rule needs item_regex or item_selector, and both are empty"))

    def _read_fields(self, check: Checker) -> None:
        self.title = read_field(check, "title")
        self.url = read_field(check, "url")
        self.date = read_field(check, "date")
        self.summary_selector = check.selector("summary_selector")
        self.prefix = check.parsed("prefix", _prefix)
        self.date_format = check.parsed("date_format", DateFormat)
        self.fields = check.parsed("fields", parse_fields) or {}
        self.row_fields = [field for field in self.fields.values() if not field.in_article]
        self.article_fields = [field for field in self.fields.values() if field.in_article]

    def _read_identity(self, check: Checker) -> None:
        self.include_regex = check.pattern("include_regex")
        self.exclude_regex = check.pattern("exclude_regex")
        self.linkless = check.flag("linkless")
        self.dedupe_by = "title" if self.linkless else check.choice("dedupe_by")
        if (group_by := check.parsed("group_by", str)) not in (None, "title", *self.fields):
            check.refuse(
                "group_by",
                Phrase("it must be title or the name of one of its fields, not '{0}'", one_line(group_by, 40)),
            )
        self.ignore_params = check.parsed("ignore_params", _parameter_names) or frozenset[str]()

    def _read_running(self, check: Checker) -> None:
        self.next_page_selector = check.selector("next_page_selector")
        self.max_pages = check.number("max_pages")
        self.allow_empty = check.flag("allow_empty")
        self.fetch_articles = check.flag("fetch_articles")
        self.content_selector = check.selector("content_selector")
        self.fetch_attachments = check.flag("fetch_attachments")
        self.recheck_days = check.number("recheck_days")
        self.read_all_pages = check.flag("read_all_pages")
        self.auto_repair = check.flag("auto_repair")
        self.track_changes = check.flag("track_changes")
        self.interval_minutes = check.number("interval_minutes")
        self.max_interval_minutes = check.number("max_interval_minutes")
        if 0 < self.max_interval_minutes < self.interval_minutes:
            check.refuse("max_interval_minutes", Phrase("it is less than interval_minutes"))
        check.number("keep_days")
        check.text("tags")
        check.flag("private")


def read_field(check: Checker, name: str) -> Field:
    """`name` is `title`, `url` or `date`."""
    return Field(check.selector(f"{name}_selector"), check.pattern(f"{name}_regex"), check.flag("whole_match"))


def _prefix(text: str) -> str:
    if not join("http://example.org/", text.replace("{}", "1")):
        raise ValueError(Phrase("it makes no http(s) link"))
    return re.sub(r"\{secret:\w+\}", MASK, text)  # links are published


def _parameter_names(text: str) -> frozenset[str]:
    """In lower case, both as they are written and as a link escapes them."""
    names = {name.strip().lower() for name in text.split(",")} - {""}
    return frozenset(names | {quote(name).lower() for name in names})
