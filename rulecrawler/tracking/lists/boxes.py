"""Watches the groups of like links that a rule leaves unread, to learn whether one is a part of its list.

A box belongs to the list if it keeps gaining notices that the rule doesn't read, and has shown some that it does.
Another board's box shares no notice, and one of the most read gains none that is new.
"""

from collections import defaultdict
from collections.abc import Sequence

from rulecrawler.extract.rows.outside_links import OutsideLink
from rulecrawler.tracking.lists.scan import ListScan
from rulecrawler.tracking.lists.snapshot import Box, title_digest

_MOST_BOXES, _TITLES_KEPT = 8, 60
_LEAST_RUNS, _LEAST_UNREAD = 2, 3
_RUNS_BESIDE_A_STILL_LIST = 8


def watched_boxes(scan: ListScan) -> dict[str, Box]:
    snapshot = scan.snapshot
    now, earlier = {mark.title for mark in scan.marks}, {mark.title for mark in snapshot.seen}
    showing = defaultdict(list)
    for link in scan.outside:
        showing[link.box].append(title_digest(link.title))
    boxes = {}
    for name, titles in list(showing.items())[:_MOST_BOXES]:
        is_first_look = name not in snapshot.boxes
        box = snapshot.boxes.get(name, Box(titles))
        arrivals = [title for title in titles if title not in {*box.titles, *now, *earlier}]
        unread = [title for title in (*arrivals, *box.unread) if title not in now]
        has_taken_the_list = is_first_look and len(earlier.intersection(titles)) > max(2 * len(now), _LEAST_UNREAD)
        boxes[name] = Box(
            list(dict.fromkeys([*titles, *box.titles]))[:_TITLES_KEPT],
            unread[:_TITLES_KEPT],
            runs=box.runs + bool(arrivals) if unread else 0,
            runs_alone=0 if now - earlier else box.runs_alone + bool(arrivals),
            shares=box.shares or not (now - earlier).isdisjoint(box.titles if snapshot.marks else ()),
            has_the_list=has_taken_the_list or (box.has_the_list and len(titles) > 2 * len(now)),
            is_dismissed=box.is_dismissed,
        )
    return boxes


def belongs(box: Box) -> bool:
    is_busy = box.runs >= _LEAST_RUNS and len(box.unread) >= _LEAST_UNREAD
    is_ours = box.has_the_list or (is_busy and (box.shares or box.runs_alone >= _RUNS_BESIDE_A_STILL_LIST))
    return is_ours and not box.is_dismissed


def missed_links(links: Sequence[OutsideLink], boxes: dict[str, Box]) -> list[OutsideLink]:
    return [link for link in links if link.box in boxes and belongs(boxes[link.box])]
