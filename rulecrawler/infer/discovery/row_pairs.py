"""Knows a list's rows again: in another page, in another reply, or in the elements that show them."""

import html
import re
from collections.abc import Sequence

from rulecrawler.core.item import Item
from rulecrawler.core.text.titles import folded, is_same_title
from rulecrawler.core.urls.identity import link_identity

_TITLES_SOUGHT = 10
_NEW_ON_A_NEXT_PAGE = 0.3  # the share of its rows; the others may be pinned, or kept by "load more"
_ESCAPE = re.compile(r"\\+u([\da-fA-F]{4})")


def paired(shown: Sequence[Item], titles: Sequence[str]) -> dict[int, Item]:
    """The shown row for each place in `titles` that has one. Rows with one title pair in their order."""
    free = {place: folded(title) for place, title in enumerate(titles)}
    pairs = {}
    for row in shown:
        title = folded(row.title)
        like = [place for place, other in free.items() if is_same_title(title, other)]
        if like:
            place = min(like, key=lambda at: free[at] != title)
            pairs[place] = row
            del free[place]
    return pairs


def are_among(shown: Sequence[Item], items: Sequence[Item]) -> bool:
    """Whether every shown row is an item: by its link, or by its title if it shows no link."""
    links = {_link(item) for item in items}
    unlinked = [row for row in shown if not row.url]
    has_unlinked = len(paired(unlinked, [item.title for item in items])) == len(unlinked)
    return has_unlinked and all(_link(row) in links for row in shown if row.url)


def _link(item: Item) -> str:
    return link_identity(item.url) + item.url.partition("#")[2]


def not_among(rows: Sequence[Item], known: Sequence[Item]) -> list[Item]:
    """A link may carry the page's number or a token, so a row is also known by its title and date."""
    links, faces = {_link(row) for row in known if row.url}, {(row.title, row.date) for row in known}
    has_telling_faces = len(faces) * 2 > len(known)

    def is_known(row: Item) -> bool:
        return bool(row.url and _link(row) in links) or (has_telling_faces and (row.title, row.date) in faces)

    return [row for row in rows if not is_known(row)]


def goes_on(first: Sequence[Item], second: Sequence[Item]) -> bool:
    """Whether a page with the rows `second` is a further page of the list."""
    new = not_among(second, first)
    return bool(new) and (len(new) >= _NEW_ON_A_NEXT_PAGE * len(second) or len(second) != len(first))


def mentions(source: str, shown: Sequence[Item]) -> bool:
    """A quick test of whether a reply may hold the rows, however it escapes them."""
    text = folded(html.unescape(_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), source)))
    pieces = [max(re.findall(r"\w{1,8}", row.title.casefold()) or [""], key=len) for row in shown[:_TITLES_SOUGHT]]
    return sum(piece in text for piece in pieces) * 2 > len(pieces)
