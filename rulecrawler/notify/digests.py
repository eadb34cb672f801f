"""Makes messages of alerts, in as few messages as a service takes. Pure."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from rulecrawler.core.item import Change
from rulecrawler.notify.formats import STYLES, AlertWords, Content, ItemSummary, as_plain_mail, flat
from rulecrawler.notify.message import Channel, Message
from rulecrawler.store.alerts.pending import Alert
from rulecrawler.store.queries.entries import Entry, record

Part = Sequence[Alert]


def split(alerts: Part, channel: Channel, wording: AlertWords) -> Iterator[Part]:
    """Splits between alerts, so that each message can count as sent on its own."""
    subject, rest = wording.subject(alerts), by_section(alerts)

    def fits(count: int) -> bool:
        return channel.fits(message(subject, rest[:count], channel, wording))

    while rest:
        fitting, too_many = 1, 2
        while too_many <= len(rest) and fits(too_many):
            fitting, too_many = too_many, too_many * 2
        too_many = min(too_many, len(rest) + 1)
        while too_many - fitting > 1:
            middle = (fitting + too_many) // 2
            fitting, too_many = (middle, too_many) if fits(middle) else (fitting, middle)
        yield rest[:fitting]
        rest = rest[fitting:]


def by_section(alerts: Part) -> list[Alert]:
    """Each section's together, in the order of their first."""
    sections = defaultdict(list)
    for one in alerts:
        sections[one.section].append(one)
    return [one for section in sections.values() for one in section]


def message(subject: str, part: Part, channel: Channel, wording: AlertWords) -> Message:
    """All of a part have reached the same recipients so far."""
    content = _content(part, wording)
    return Message(
        subject,
        STYLES[channel.style](content),
        text_part=as_plain_mail(content) if channel.style == "mail" else None,
        data=_data(part) if channel.takes_data else {},
        reached=part[0].reached,
    )


def _content(part: Part, wording: AlertWords) -> Content:
    """An item's changes stand together under its title."""
    items: dict[int, tuple[str, Entry]] = {}
    changes: defaultdict[int, list[Change]] = defaultdict(list)
    for one in part:
        if one.entry:
            items.setdefault(one.entry.id, (one.section, one.entry))
        if one.change:
            changes[one.change.item_id].append(one.change)
    days = {one.entry.id: one.reminds_of for one in part if one.entry}
    sections: defaultdict[str, list[ItemSummary]] = defaultdict(list)
    for section, entry in items.values():
        sections[flat(section)].append(wording.story(entry, changes[entry.id], days.get(entry.id)))
    return Content(sections, [one.message for one in part if one.message])


def _data(part: Part) -> dict[str, Any]:
    entries = {one.entry.id: one.entry for one in part if one.entry}
    data = {"items": [record(entry) for entry in entries.values()]}
    if changes := [one.change._asdict() for one in part if one.change]:
        data["changes"] = changes
    return data
