"""Atom, RSS and JSON Feed."""

import datetime as dt
import json
from collections.abc import Callable
from html import escape
from typing import Any, NamedTuple
from uuid import UUID, uuid5

from feedgen.feed import FeedGenerator

from rulecrawler.core.safe import printable
from rulecrawler.store.entries import Entry

TEXT_LENGTH = 100_000


class Feed(NamedTuple):
    site: UUID
    key: str  # tells this feed from the site's others
    title: str
    url: str
    page_url: str
    entries: list[Entry]

    def id_of(self, thing: object) -> str:
        return uuid5(self.site, str(thing)).urn


def atom(feed: Feed) -> bytes:
    generator = _generator(feed)
    for entry in feed.entries:
        added = _added(generator, feed, entry)
        added.author(name=_author(entry))
        added.updated(entry.first_seen)
        added.content(_html(entry), type="html")
    return generator.atom_str()


def rss(feed: Feed) -> bytes:
    generator = _generator(feed)
    generator.description(escape(feed.title))
    for entry in feed.entries:
        _added(generator, feed, entry).description(_html(entry))
    return generator.rss_str()


def json_feed(feed: Feed) -> bytes:
    items = [
        {"id": feed.id_of(entry.id), "title": entry.title}
        | ({"url": entry.link} if entry.link else {})
        | {
            "content_text": _text(entry),
            "date_published": _published(entry).isoformat(timespec="seconds"),
            "authors": [{"name": _author(entry)}],
            "tags": _sections(entry),
        }
        for entry in feed.entries
    ]
    head = {"version": "https://jsonfeed.org/version/1.1", "title": feed.title}
    whole = head | {"home_page_url": feed.page_url, "feed_url": feed.url, "items": items}
    return json.dumps(whole, ensure_ascii=False).encode()


FORMATS: dict[str, tuple[str, Callable[[Feed], bytes]]] = {
    "atom": ("application/atom+xml; charset=utf-8", atom),
    "rss": ("application/rss+xml; charset=utf-8", rss),
    "json": ("application/feed+json", json_feed),
}


def _generator(feed: Feed) -> Any:
    generator = FeedGenerator()
    generator.id(feed.id_of(feed.key))
    generator.title(feed.title)
    generator.generator("rulecrawler")
    generator.link([{"href": feed.url, "rel": "self"}, {"href": feed.page_url, "rel": "alternate"}])  # RSS: the last
    generator.updated(max((entry.first_seen for entry in feed.entries), default=dt.datetime.fromtimestamp(0, dt.UTC)))
    return generator


def _added(generator: Any, feed: Feed, entry: Entry) -> Any:
    added = generator.add_entry(order="append")
    added.guid(feed.id_of(entry.id), permalink=False)
    added.title(entry.title or entry.url or "…")
    added.published(_published(entry))
    added.category([{"term": name} for name in _sections(entry)])
    if entry.link:
        added.link(href=entry.link)
    return added


def _published(entry: Entry) -> dt.datetime:
    """Noon, which is that day in nearly every time zone; but when it was seen, for today's and for future dates."""
    if not entry.date or not dt.date(1900, 1, 1) <= entry.date < entry.first_seen.date():
        return entry.first_seen
    return dt.datetime.combine(entry.date, dt.time(12), dt.UTC)


def _author(entry: Entry) -> str:
    return printable(entry.sections[0].app) or "…"


def _sections(entry: Entry) -> list[str]:
    return [printable(" / ".join(filter(None, section))) or "…" for section in entry.sections]


def _text(entry: Entry) -> str:
    """The article's, or else where and when the item was listed."""
    if entry.text:
        return entry.text[:TEXT_LENGTH] + "…" * (len(entry.text) > TEXT_LENGTH)
    return ", ".join(_sections(entry)) + (f" · {entry.date}" if entry.date else "")


def _html(entry: Entry) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in _text(entry).splitlines() if line.strip()) or "<p></p>"
