"""The dates in items' fields, such as deadlines, as an iCalendar file."""

import datetime as dt
from collections.abc import Iterator, Mapping
from itertools import islice
from math import ceil

from rulecrawler.rules.field_types import day_of, moment_of
from rulecrawler.store.db.connection import Session
from rulecrawler.store.queries.entries import Entry, load
from rulecrawler.store.queries.feeds import may_have_fields
from rulecrawler.store.queries.item_parts import EPOCH, fields_of
from rulecrawler.store.queries.keyset import Key
from rulecrawler.store.queries.related import chronological, folded, members
from rulecrawler.web.feeds.content import Feed
from rulecrawler.web.site.params import View

_ITEMS_READ, _MOST_ITEMS = 20_000, 2000
_CHUNK = 500


def date_fields(fields: Mapping[str, str | None], only: str = "") -> dict[str, dt.date]:
    """The fields that hold a date: all of them, or only the one of that name."""
    days = {name: day_of(value) for name, value in fields.items()}
    return {name: day for name, day in days.items() if day and day < dt.date.max and only in ("", name)}


def dated_entries(session: Session, view: View, field: str) -> Iterator[Entry]:
    """The items with the latest dates, so that what lies ahead is the last to be left out."""
    newest = islice(may_have_fields(session, view.scope, view.query), _ITEMS_READ)
    latest = []
    while chunk := list(islice(newest, _CHUNK)):
        for item_id, fields in fields_of(session, chunk).items():
            if days := date_fields(fields, field):
                latest.append((max(days.values()), item_id))
    chosen = [Key(0, item_id) for _, item_id in sorted(latest, reverse=True)[:_MOST_ITEMS]]
    entries = list(folded(session, view.scope, view.query, load(session, view.scope, chosen, _CHUNK, False), _CHUNK))
    groups = members(session, (entry.group_id for entry in entries if not entry.is_repost))
    return (_without_superseded(entry, groups[entry.group_id]) for entry in entries)


def _without_superseded(entry: Entry, group: list[Entry]) -> Entry:
    """Without the dates that a later item of its group, such as a correction, gives anew."""
    later = {name for one in group if chronological(one) > chronological(entry) for name in date_fields(one.fields)}
    return entry._replace(fields={name: value for name, value in entry.fields.items() if name not in later})


def write(feed: Feed, field: str) -> bytes:
    """An event's id stands for an item's field, so a deadline that is moved moves in the reader's calendar."""
    from icalendar import Calendar, Event, Timezone

    calendar = Calendar()
    calendar.add("version", "2.0")
    calendar.add("prodid", "-//rulecrawler//calendar//EN")
    calendar.add("x-wr-calname", " · ".join(filter(None, (field, feed.title))))
    for entry in feed.entries:
        for name, day in date_fields(entry.fields, field).items():
            event = Event()
            event.add("uid", feed.id_of((entry.id, name)).removeprefix("urn:uuid:"))
            event.add("dtstamp", entry.updated)
            event.add("last-modified", entry.updated)
            event.add("sequence", min(ceil((entry.updated - entry.first_seen).total_seconds()), 2**31 - 1))
            if isinstance(moment := moment_of(entry.fields[name]), dt.datetime) and moment.year > dt.MINYEAR:
                event.add("dtstart", moment.astimezone(dt.UTC))
            else:
                event.add("dtstart", day)
                event.add("dtend", day + dt.timedelta(days=1))
            event.add("summary", f"{name}: {feed.title_of(entry)}")
            event.add("description", "\n".join(filter(None, (feed.text(entry), entry.link))))
            event.add("status", "CANCELLED" if entry.withdrawn_at else "CONFIRMED")
            event.add("transp", "TRANSPARENT")  # a deadline doesn't make the day busy
            if entry.link:
                event.add("url", "".join(entry.link.split()))
            calendar.add_component(event)
    if not calendar.subcomponents:  # RFC 5545 asks for one component
        calendar.add_component(Timezone.from_tzid("Etc/UTC", first_date=EPOCH.date(), last_date=dt.date(1970, 1, 2)))
    return calendar.to_ical()
