"""What a feed or a calendar says of an item, whatever its format."""

import datetime as dt
from html import escape
from typing import NamedTuple
from uuid import UUID, uuid5

from rulecrawler.core.text.display import printable
from rulecrawler.store.queries.entries import Entry
from rulecrawler.web.site.i18n import Language

_FIRST_YEAR = 1900  # readers refuse earlier dates
_NOON = dt.time(12)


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
        """A time on the day that the page gave: when the item was seen if that fits, and else noon."""
        seen = entry.first_seen.astimezone(self.zone)
        if not entry.date or not _FIRST_YEAR <= entry.date.year < dt.MAXYEAR:
            return entry.first_seen
        if entry.date == seen.date() == entry.first_seen.date():
            return entry.first_seen
        return dt.datetime.combine(entry.date, _NOON, dt.timezone(seen.utcoffset() or dt.timedelta()))

    def text(self, entry: Entry) -> str:
        links = [f"{name}: {url}" for name, url in self._links(entry)]
        return "\n".join([*self._facts(entry), _body(entry), *links])

    def html(self, entry: Entry) -> str:
        paragraphs = [*self._facts(entry), *_body(entry).splitlines()]
        lines = [escape(line, quote=False) for line in paragraphs if line.strip()]
        lines += [f'<a href="{escape(url)}">{escape(name)}</a>' for name, url in self._links(entry)]
        return f"<p>{'</p><p>'.join(lines)}</p>"

    def _facts(self, entry: Entry) -> list[str]:
        return [f"{name}: {value}" for name, value in entry.fields.items() if value]

    def _links(self, entry: Entry) -> list[tuple[str, str]]:
        links = [(file.name, file.link) for file in entry.attachments if file.link]
        if entry.amended:
            links.append((self.say("Amended: see what changed"), f"{self.items_url}{entry.id}"))
        return links


def section_names(entry: Entry) -> list[str]:
    return [printable(section.name) or "…" for section in entry.sections]


def _body(entry: Entry) -> str:
    """The article, or else where and when the item was listed."""
    return entry.text or ", ".join(section_names(entry)) + (f" · {entry.date}" if entry.date else "")
