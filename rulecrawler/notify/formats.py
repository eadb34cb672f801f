"""Words a digest and lays it out as text, Markdown or HTML. Text from a page stays text, and mentions nobody."""

import datetime as dt
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple
from urllib.parse import quote

from rulecrawler.core.i18n import translations
from rulecrawler.core.item import Change
from rulecrawler.core.text.display import printable, shortened
from rulecrawler.rules.field_types import day_of, for_people
from rulecrawler.store.alerts.pending import Alert
from rulecrawler.store.queries.entries import Entry

_LONGEST_TITLE, _LONGEST_VALUE = 1000, 300
_MOST_ATTACHMENTS = 10

_WHOLE_ROOM = "(?:everyone|here|channel|all|room)"
# The signs that start something live in some chat room, also in one that is sent plain text.
_LIVE = re.compile(
    rf"""(?ix) (?<![a-z0-9])[@＠](?=\S)             # @name, but no mail address
    | @(?={_WHOLE_ROOM}|[^\x00-\x7f])
    | <(?=[@!\#]|/?(?:at|a|img|font|person)\b|users/|[a-z]+:)  # <@123>, <!channel>, <at id=all>, <https://a|b>
    | \](?=\()                                     # [words](address)"""
)
_LIVE_IN_LINK = re.compile(rf"(?i)[\s<>\\]|\](?=\()|@(?={_WHOLE_ROOM}\b)")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>~|]|&(?=#?\w+;)|^[#+-]")
_WEB = ("http://", "https://")


class ShownLink(NamedTuple):
    text: str
    url: str


class ItemSummary(NamedTuple):
    """What a digest says about one item."""

    link: ShownLink
    date: dt.date | None
    details: list[str]  # its fields, or its changes
    attachments: list[ShownLink]


class AlertWords:
    def __init__(self, name: str, language: str, today: dt.date) -> None:
        self.name, self.language, self._today = name, language, today
        catalogue = translations(language, "alerts")
        self._, self._plural = catalogue.gettext, catalogue.ngettext

    def subject(self, alerts: Sequence[Alert]) -> str:
        number, first = len(alerts), alerts[0]
        if first.message:
            what = self._plural("{number} health change", "{number} health changes", number)
        elif first.reminds_of:
            what = self._plural("{number} reminder", "{number} reminders", number)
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

    def story(self, entry: Entry, changes: Sequence[Change], reminds_of: dt.date | None = None) -> ItemSummary:
        link = ShownLink(flat(entry.title, _LONGEST_TITLE), entry.url)
        if changes:
            return ItemSummary(link, None, list(dict.fromkeys(map(self.change, changes))), [])
        label = self._("{field}: {value}")
        details = [
            label.format(field=flat(name), value=flat(for_people(value)))
            for name, value in entry.fields.items()
            if value
        ]
        files = [ShownLink(flat(file.name or ""), file.url) for file in entry.attachments if file.url != entry.url]
        if (more := len(files) - _MOST_ATTACHMENTS) > 0:
            details.append(self._("attachments that are not listed here: {number}").format(number=more))
        if reminds_of:
            days = (reminds_of - self._today).days
            left = self._plural("due in {number} day", "due in {number} days", days) if days else self._("due today")
            details.insert(0, left.format(number=days))
        also = self._("also posted by {name}")
        copies = [ShownLink(also.format(name=flat(one.sections[0].name)), one.url) for one in entry.reposts]
        return ItemSummary(link, entry.date, details, files[:_MOST_ATTACHMENTS] + copies)

    def change(self, change: Change) -> str:
        """For instance: deadline moved from January 15 to February 1."""
        _ = self._
        if change.kind != "changed":
            return _("withdrawn from the list") if change.kind == "withdrawn" else _("back on the list")
        own_names = {"title": _("title"), "delivery_date": _("date"), "text": _("text")}
        field = own_names.get(change.field or "") or flat(change.field or "")
        old, new = flat(change.old_value or ""), flat(change.new_value or "")
        days = [None if "T" in value else day_of(value) for value in (old, new)]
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


class Content(NamedTuple):
    sections: Mapping[str, Sequence[ItemSummary]]  # by name
    messages: Sequence[str] = ()


def defused(text: str) -> str:
    """The text with a zero-width space after each sign that would make a mention or a link of what follows."""
    return _LIVE.sub("\\g<0>\u200b", text)


def _defused_link(url: str) -> str:
    """The same address, in a spelling that is nothing else."""
    return _LIVE_IN_LINK.sub(lambda found: quote(found[0]), url)


def as_plain_mail(content: Content) -> str:
    return _as_lines(content, str, str)


def as_text(content: Content) -> str:
    return _as_lines(content, defused, _defused_link)


def as_simple_html(content: Content) -> str:
    """For chat rooms, which know few tags."""
    return escape(as_text(content), quote=False).replace("\n", "<br/>")


def _as_lines(content: Content, text: Callable[[str], str], address: Callable[[str], str]) -> str:
    def lines_of(story: ItemSummary) -> Iterator[str]:
        yield f"- {text(story.link.text)}{_date_of(story)}"
        yield from (f"  {text(detail)}" for detail in story.details)
        yield f"  {address(story.link.url)}"
        for file in story.attachments:
            yield "  + " + f"{text(file.text)} {address(file.url)}".lstrip()

    blocks = [
        "\n".join([text(name), *(line for story in stories for line in lines_of(story))])
        for name, stories in content.sections.items()
    ]
    return "\n\n".join([*blocks, *map(text, content.messages)])


def as_markdown(content: Content) -> str:
    def text(words: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", defused(words))

    def link(one: ShownLink) -> str:
        if not one.url.lower().startswith(_WEB):
            return text(one.text)
        address = _defused_link(one.url).replace("(", "%28").replace(")", "%29")
        return f"[{text(one.text or one.url)}]({address})"

    def lines_of(story: ItemSummary) -> Iterator[str]:
        yield f"- {link(story.link)}{_date_of(story)}"
        yield from (f"  - {line}" for line in [*map(text, story.details), *map(link, story.attachments)])

    blocks = [
        "\n".join([f"**{text(name)}**", *(line for story in stories for line in lines_of(story))])
        for name, stories in content.sections.items()
    ]
    return "\n\n".join([*blocks, *map(text, content.messages)])


def as_mail(content: Content) -> str:
    """Styles stand inline, since mail programs drop style sheets."""

    def link(one: ShownLink) -> str:
        words = escape(one.text or one.url)
        return f'<a href="{escape(one.url)}">{words}</a>' if one.url.lower().startswith(_WEB) else words

    def item(story: ItemSummary) -> str:
        lines = [*map(escape, story.details), *(f"📎 {link(file)}" for file in story.attachments)]
        below = "".join(f'<div style="font-size:14px">{line}</div>' for line in lines)
        date = f'<span style="color:#666">{_date_of(story)}</span>' if story.date else ""
        return f'<li dir="auto" style="margin:0 0 10px">{link(story.link)}{date}{below}</li>'

    blocks = [
        f'<h2 style="font-size:17px;margin:20px 0 8px">{escape(name)}</h2>'
        f'<ul style="margin:0;padding-left:20px">{"".join(map(item, stories))}</ul>'
        for name, stories in content.sections.items()
    ]
    blocks += [f"<p>{escape(message)}</p>" for message in content.messages]
    body = "\n".join(blocks)
    return f'<!DOCTYPE html>\n<html><body style="font:15px/1.4 sans-serif;max-width:44em">\n{body}\n</body></html>'


def _date_of(story: ItemSummary) -> str:
    return f" ({story.date})" if story.date else ""


STYLES: dict[str, Callable[[Content], str]] = {
    "text": as_text,
    "markdown": as_markdown,
    "html": as_simple_html,
    "mail": as_mail,
    "plain mail": as_plain_mail,
}
