"""The words of alerts, in either language. Pure."""

import datetime as dt
import re
from collections.abc import Sequence
from typing import NamedTuple

from rulecrawler.core.i18n import translations
from rulecrawler.core.item import Change
from rulecrawler.core.text.display import printable, shortened
from rulecrawler.store.alerts.pending import Announcement
from rulecrawler.store.queries.entries import Entry

_LONGEST_TITLE, _LONGEST_VALUE = 1000, 300
_MOST_ATTACHMENTS = 10
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class ShownLink(NamedTuple):
    text: str
    url: str


class Story(NamedTuple):
    """What a digest says about one item."""

    link: ShownLink
    date: dt.date | None
    details: list[str]  # its fields, or its changes
    attachments: list[ShownLink]


class Wording:
    def __init__(self, name: str, language: str, today: dt.date) -> None:
        self.name, self.language, self._today = name, language, today
        catalogue = translations(language, "alerts")
        self._, self._plural = catalogue.gettext, catalogue.ngettext

    def subject(self, announcements: Sequence[Announcement]) -> str:
        number, first = len(announcements), announcements[0]
        if first.message:
            what = self._plural("{number} health change", "{number} health changes", number)
        elif first.change:
            what = self._plural("{number} change", "{number} changes", number)
        else:
            what = self._plural("{number} new item", "{number} new items", number)
        return self._titled(what.format(number=f"{number:,}"))

    def sample(self, subscription_id: int) -> tuple[str, str]:
        """The subject and the body of a test message."""
        body = self._("This is a sample from {name}. Subscription {id} works.")
        return self._titled(self._("a sample")), body.format(name=self.name, id=subscription_id)

    def _titled(self, what: str) -> str:
        return self._("{name}: {what}").format(name=self.name, what=what)

    def story(self, entry: Entry, changes: Sequence[Change]) -> Story:
        link = ShownLink(flat(entry.title, _LONGEST_TITLE), entry.url)
        if changes:
            return Story(link, None, list(dict.fromkeys(map(self.change, changes))), [])
        label = self._("{field}: {value}")
        details = [label.format(field=flat(name), value=flat(value)) for name, value in entry.fields.items() if value]
        files = [ShownLink(flat(file.name or ""), file.url) for file in entry.attachments if file.url != entry.url]
        if (more := len(files) - _MOST_ATTACHMENTS) > 0:
            details.append(self._("attachments that are not listed here: {number}").format(number=more))
        return Story(link, entry.date, details, files[:_MOST_ATTACHMENTS])

    def change(self, change: Change) -> str:
        """For instance: deadline moved from January 15 to February 1."""
        _ = self._
        if change.kind != "changed":
            return _("withdrawn from the list") if change.kind == "withdrawn" else _("back on the list")
        own_names = {"title": _("title"), "delivery_date": _("date"), "text": _("text")}
        field = own_names.get(change.field or "") or flat(change.field or "")
        old, new = flat(change.old_value or ""), flat(change.new_value or "")
        days = [_as_day(old), _as_day(new)]
        shows_year = any(day and day.year != self._today.year for day in days)
        old, new = (self._value(text, day, shows_year) for text, day in zip((old, new), days, strict=True))
        if not old:
            sentence = _("added to the text: {new}") if change.field == "text" else _("{field} is now {new}")
        elif not new:
            sentence = _("removed from the text: {old}") if change.field == "text" else _("{field} {old} was removed")
        elif all(days):
            sentence = _("{field} moved from {old} to {new}")
        else:
            sentence = _("{field} changed from {old} to {new}")
        return sentence.format(field=field, old=old, new=new)

    def _value(self, text: str, day: dt.date | None, shows_year: bool) -> str:
        if not day:
            return text and f"“{text}”"
        from babel.dates import format_date

        pattern = self._("MMMM d, y") if shows_year else self._("MMMM d")
        return format_date(day, pattern, locale=self.language)


def flat(text: object, limit: int = _LONGEST_VALUE) -> str:
    """A page's text, on one line."""
    return shortened(" ".join(printable(str(text)).split()), limit)


def _as_day(text: str) -> dt.date | None:
    try:
        return dt.date.fromisoformat(text) if _ISO_DATE.fullmatch(text) else None
    except ValueError:
        return None
