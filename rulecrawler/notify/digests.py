"""Words the announcements of one subscription, in as few messages as its service takes. Pure."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rulecrawler.core.safe import counted, one_line, printable
from rulecrawler.store.outbox import Announcement


class Message(NamedTuple):
    title: str
    body: str
    announcements: Sequence[Announcement]


def digest(announcements: Sequence[Announcement], fits: Callable[[str], bool]) -> list[Message]:
    """Split between items, so that each message can count as sent on its own."""
    parts = list(_parts(announcements, fits))
    what = counted(len(announcements), "health change" if announcements and announcements[0].message else "new item")
    return [
        Message(f"rulecrawler: {what}" + (f" ({number}/{len(parts)})" if len(parts) > 1 else ""), _body(part), part)
        for number, part in enumerate(parts, 1)
    ]


def _parts(rest: Sequence[Announcement], fits: Callable[[str], bool]) -> Iterator[Sequence[Announcement]]:
    while rest:
        fitting, too_many = 1, min(len(rest), 2000) + 1
        while too_many - fitting > 1:
            middle = (fitting + too_many) // 2
            fitting, too_many = (middle, too_many) if fits(_body(rest[:middle])) else (fitting, middle)
        yield rest[:fitting]
        rest = rest[fitting:]


def _body(announcements: Sequence[Announcement]) -> str:
    lines, section = [], None
    for one in announcements:
        if one.message:
            lines += ["", one.message]
            continue
        names = " / ".join(filter(None, (one.app_name, one.info_area)))
        if names != section:
            section = names
            lines += ["", one_line(section)]
        lines += [f"- {one_line(one.title)}" + (f" ({one.date})" if one.date else ""), f"  {printable(one.url)}"]
    text = "\n".join(lines[1:])
    for mention in ("everyone", "here", "channel", "all"):  # a title must not page a whole chat room
        text = text.replace(f" @{mention}", f" @\u200b{mention}")
    return text
