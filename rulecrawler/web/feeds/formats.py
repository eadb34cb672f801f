"""Atom, RSS and JSON Feed."""

import json
import mimetypes
from collections.abc import Callable
from html import escape
from pathlib import PurePosixPath
from typing import Any

from feedgen.feed import FeedGenerator

from rulecrawler.core.text.display import printable
from rulecrawler.rules.field_types import to_json
from rulecrawler.store.queries.entries import Entry
from rulecrawler.store.queries.item_parts import EPOCH
from rulecrawler.web.feeds.content import Feed, section_names


def atom(feed: Feed) -> bytes:
    generator = _generator(feed)
    for entry in feed.entries:
        added = _added(generator, feed, entry)
        added.author(name=_author(entry))
        added.updated(entry.updated)
        added.content(feed.html(entry), type="html")
    return generator.atom_str()


def rss(feed: Feed) -> bytes:
    generator = _generator(feed)
    generator.description(escape(feed.title))
    for entry in feed.entries:
        _added(generator, feed, entry).description(feed.html(entry))
    return generator.rss_str()


def json_feed(feed: Feed) -> bytes:
    whole = {
        "version": "https://jsonfeed.org/version/1.1",
        "title": feed.title,
        "home_page_url": feed.page_url,
        "feed_url": feed.url,
        "items": [_json_item(feed, entry) for entry in feed.entries],
    }
    return json.dumps(whole, ensure_ascii=False).encode()


FORMATS: dict[str, tuple[str, Callable[[Feed], bytes]]] = {
    "atom": ("application/atom+xml; charset=utf-8", atom),
    "rss": ("application/rss+xml; charset=utf-8", rss),
    "json": ("application/feed+json", json_feed),
}


def _json_item(feed: Feed, entry: Entry) -> dict[str, object]:
    """A key that begins with `_` is the format's way to add one's own."""
    linked = (file for file in entry.attachments if file.link)
    files = [{"url": file.url, "title": file.name, "mime_type": _type(file.url)} for file in linked]
    item = {
        "id": feed.id_of(entry.id),
        "title": feed.title_of(entry),
        "url": entry.link,
        "content_text": feed.text(entry),
        "content_html": (entry.html or entry.summary or entry.reposts) and feed.html(entry),
        "date_published": feed.published(entry).isoformat(timespec="seconds"),
        "date_modified": entry.updated.isoformat(timespec="seconds"),
        "authors": [{"name": _author(entry)}],
        "tags": section_names(entry),
        "attachments": files,
        "_rulecrawler": {"fields": to_json(entry.fields)} if entry.fields else None,
    }
    return {name: value for name, value in item.items() if value}


def _type(url: str) -> str:
    return mimetypes.types_map.get(PurePosixPath(url.partition("?")[0]).suffix.lower(), "application/octet-stream")


def _generator(feed: Feed) -> Any:
    generator = FeedGenerator()
    generator.id(feed.id_of(feed.key))
    generator.title(printable(feed.title))
    generator.generator("rulecrawler")
    # RSS has room for one link, and takes the last.
    generator.link([{"href": feed.url, "rel": "self"}, {"href": feed.page_url, "rel": "alternate"}])
    generator.updated(max((entry.updated for entry in feed.entries), default=EPOCH))
    return generator


def _added(generator: Any, feed: Feed, entry: Entry) -> Any:
    added = generator.add_entry(order="append")
    added.guid(feed.id_of(entry.id), permalink=False)
    added.title(feed.title_of(entry))
    added.published(feed.published(entry))
    added.category([{"term": name} for name in section_names(entry)])
    if entry.link:
        added.link(href=entry.link)
    return added


def _author(entry: Entry) -> str:
    return printable(entry.sections[0].app) or "…"
