"""What a feed or calendar says about an item in any format, and how much of it fits in memory."""

import datetime as dt
from collections.abc import Iterable
from html import escape
from typing import NamedTuple
from uuid import UUID, uuid5

from rulecrawler.core.text.clean import text_of_html
from rulecrawler.core.text.display import printable, shortened
from rulecrawler.extract.article.safe_html import as_paragraphs, sanitized
from rulecrawler.rules.field_types import for_people
from rulecrawler.store.db.connection import Session
from rulecrawler.store.queries.entries import Entry
from rulecrawler.store.queries.feeds import article_openings
from rulecrawler.web.site.i18n import Language

_FIRST_YEAR = 1900  # readers refuse earlier dates
_NOON = dt.time(12)
# All in characters.
_LONGEST_TITLE, _LONGEST_TEXT, _OPENING = 1000, 100_000, 300
_ROOM_FOR_ENTRIES = 8_000_000  # their titles, links, fields and the names of their files
_ROOM_FOR_TEXTS = 3_000_000
_TEXTS_AT_A_TIME = 50


class Feed(NamedTuple):
    site: UUID
    key: str  # tells this feed from the site's others
    title: str
    url: str
    page_url: str
    items_url: str  # with an item's id after it, the item's own page
    zone: dt.tzinfo
    say: Language
    entries: list[Entry]

    def id_of(self, thing: object) -> str:
        return uuid5(self.site, str(thing)).urn

    def title_of(self, entry: Entry) -> str:
        title = entry.title or entry.url or "…"
        return f"[{self.say('Withdrawn')}] {title}" if entry.withdrawn_at else title

    def published(self, entry: Entry) -> dt.datetime:
        """A time on the day that the page gave: noon, but never later than the item was seen."""
        seen = entry.first_seen.astimezone(self.zone)
        if not entry.date or not _FIRST_YEAR <= entry.date.year < dt.MAXYEAR:
            return entry.first_seen
        if entry.date == seen.date() == entry.first_seen.date():
            return entry.first_seen
        return min(dt.datetime.combine(entry.date, _NOON, dt.timezone(seen.utcoffset() or dt.timedelta())), seen)

    def text(self, entry: Entry) -> str:
        links = [f"{name}: {url}" for name, url in self._links(entry)]
        return "\n".join([*self._facts(entry), _body(entry), *links])

    def html(self, entry: Entry) -> str:
        own = entry.html or (not entry.text and entry.summary)
        body = sanitized(own) if own else as_paragraphs([line for line in _body(entry).splitlines() if line.strip()])
        links = [f'<p><a href="{escape(url)}">{escape(name)}</a></p>' for name, url in self._links(entry)]
        return "".join([as_paragraphs(self._facts(entry)), body, *links])

    def _facts(self, entry: Entry) -> list[str]:
        return [f"{name}: {for_people(value)}" for name, value in entry.fields.items() if value]

    def _links(self, entry: Entry) -> list[tuple[str, str]]:
        links = [(file.name, file.link) for file in entry.attachments if file.link]
        for copy in entry.reposts:
            name = f"{self.say('Also posted by')} {section_names(copy)[0]}"
            links.append((name, copy.link or f"{self.items_url}{copy.id}"))
        if entry.amended:
            links.append((self.say("Amended: see what changed"), f"{self.items_url}{entry.id}"))
        return links


def section_names(entry: Entry) -> list[str]:
    return [printable(section.name) or "…" for section in entry.sections]


def _body(entry: Entry) -> str:
    """The article, the summary, or else where and when the item was listed."""
    own = entry.text or text_of_html(entry.summary or "")
    return own or ", ".join(section_names(entry)) + (f" · {entry.date}" if entry.date else "")


def that_fit(entries: Iterable[Entry]) -> list[Entry]:
    """The first entries, for as long as there is room."""
    kept, room = [], _ROOM_FOR_ENTRIES
    for entry in entries:
        if len(entry.title) > _LONGEST_TITLE:
            entry = entry._replace(title=shortened(entry.title, _LONGEST_TITLE))
        kept.append(entry)
        room -= _size(entry)
        if room < 0:
            break
    return kept


def with_texts(session: Session, entries: list[Entry]) -> list[Entry]:
    """Once the texts have used up their room, the entries that follow get only an opening."""
    waiting = [entry.id for entry in entries if entry.has_article]
    texts, room = {}, _ROOM_FOR_TEXTS
    for first in range(0, len(waiting), _TEXTS_AT_A_TIME):
        ids = waiting[first : first + _TEXTS_AT_A_TIME]
        read = article_openings(session, ids, (_LONGEST_TEXT if room > 0 else _OPENING) + 1)
        for item_id in filter(read.__contains__, ids):
            text, html = read[item_id]
            text, html = (shortened(text, _LONGEST_TEXT), html) if room > 0 else (shortened(text, _OPENING), None)
            texts[item_id] = text, html
            room -= max(len(text), len(html or ""))
    return [one._replace(text=texts[one.id][0], html=texts[one.id][1]) if one.id in texts else one for one in entries]


def _size(entry: Entry) -> int:
    fields = sum(len(name) + len(value or "") for name, value in entry.fields.items())
    files = sum(len(file.name) + len(file.url) for file in entry.attachments)
    return len(entry.title) + len(entry.url) + len(entry.summary or "") + fields + files
