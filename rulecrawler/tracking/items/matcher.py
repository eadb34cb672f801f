"""Which rows with an unknown identity are known items all the same: after an edit, or since the site changed its links.

Taking a new notice for an old one loses it silently, so a title alone never decides. The other rows do: where links
change, they change for many rows at once, and the rows keep their places.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import product
from typing import NamedTuple

from rulecrawler.core.item import Item
from rulecrawler.core.text.display import public_link
from rulecrawler.core.text.titles import is_corrected, likeness, share_a_word
from rulecrawler.core.urls.identity import link_identity
from rulecrawler.core.urls.patterns import differ_in_numbers, id_tokens, link_shape
from rulecrawler.extract.rows.identity import identity
from rulecrawler.rules.rule import Rule
from rulecrawler.tracking.lists.snapshot import ListSnapshot, digest_of, title_digest

_LEAST_RUN = 3  # rows in the same order as before, which is no chance
_MOSTLY = 0.8
_MOST_NEWER = 50  # rows that may have arrived between the last run and an edit
_A_DAY = re.compile(r"20\d\d\D?[01]\d\D?[0-3]\d")
_A_YEAR = re.compile(r"(?:19|20)\d\d|\d\d?")  # or a month or a day
_REWORDED = 0.5  # the least likeness of two titles under one number
_TIMESTAMP = re.compile(r"=1\d{9}")


class Matches(NamedTuple):
    ids: dict[int, int]  # of the items, by the rows' places
    has_relinked: bool = False
    links_keep_ids: bool = False
    unsure: int = 0  # undated rows that only their titles and places tie to their items


class Matcher:
    """`own` holds the rule's items by id, newest first, and `known` the ids that identity finds, by place."""

    def __init__(
        self, rule: Rule, rows: Sequence[Item], own: Mapping[int, Item], known: Mapping[int, int], list_url: str
    ) -> None:
        self._rule, self._rows, self._own, self._list_url = rule, rows, own, list_url
        self._public_list_url = public_link(list_url, list_url)
        self._ids = {place: item_id for place, item_id in known.items() if item_id in own}
        self._taken = set(self._ids.values())
        self._path_counts = Counter(row.url.partition("?")[0] for row in rows)
        self._token_counts = Counter(token for row in rows for token in id_tokens(row.url))

    def after_edit(self, snapshot: ListSnapshot) -> Matches:
        self._match_by(self._identity, alone=False)
        self._match_by(self._link)
        self._match_by_place(snapshot)
        return self._by_title(snapshot, dates_may_differ=True)

    def after_upgrade(self, snapshot: ListSnapshot) -> Matches:
        """This release may read a title or date better than the last one did."""
        self._match_by(self._identity, alone=False)
        first_known = min(self._ids, default=0)

        def is_reread(place: int, item: Item) -> bool:
            row = self._rows[place]
            if row.title == item.title:
                return place >= first_known
            return _is_within(row.title, item.title) or _is_within(item.title, row.title)

        self._match_by(self._link, fits=is_reread)
        return self._by_title(snapshot, dates_may_differ=False)

    def in_ordinary_life(self, snapshot: ListSnapshot) -> Matches:
        if self._rule.dedupe_by == "url":  # an identity has the link's fragment only while other rows share the page
            self._match_by(lambda item: (item.title, item.url))
        matches = self._by_title(snapshot, dates_may_differ=False)
        if self._rule.dedupe_by == "url":
            self._match_edited(snapshot)
        return matches

    def _match_edited(self, snapshot: ListSnapshot) -> None:
        """Notices whose link changed with their title or date. The old row must have left the list just now."""
        title_keys = {mark.title_key for mark in snapshot.last}
        gone = {
            at: item
            for at, item in self._own.items()
            if at not in self._taken and digest_of(item).title_key in title_keys
        }
        unknown = [place for place in range(len(self._rows)) if place not in self._ids]
        uses = Counter(token for item in self._own.values() for token in id_tokens(item.url))
        for place, (item_id, item) in product(unknown[:_MOST_NEWER], list(gone.items())[:_MOST_NEWER]):
            row = self._rows[place]
            shared = {t for t in id_tokens(row.url) & id_tokens(item.url) if uses[t] == self._token_counts[t] == 1}
            has_its_id = snapshot.row_ids.get(row.row_id) == digest_of(item).title_key
            if place not in self._ids and item_id not in self._taken and _is_edit_of(row, item, shared, has_its_id):
                self._tie(place, item_id)

    def _identity(self, item: Item) -> str:
        return identity(self._rule, item.title, item.url, item.date, self._list_url)

    def _link(self, item: Item) -> str:
        return link_identity(public_link(item.url, self._list_url), self._rule.ignore_params, self._public_list_url)

    def _tie(self, place: int, item_id: int) -> None:
        self._ids[place] = item_id
        self._taken.add(item_id)

    def _match_by(
        self, key: Callable[[Item], Hashable], alone: bool = True, fits: Callable[[int, Item], bool] | None = None
    ) -> None:
        """`alone`: a key counts only if one row and one item have it; else we'd risk overwriting another item."""
        items, places = defaultdict(list), defaultdict(list)
        for item_id, item in self._own.items():
            items[key(item)].append(item_id)
        for place, row in enumerate(self._rows):
            places[key(row)].append(place)
        for value in places.keys() & items.keys():
            (place, *other_places), (item_id, *other_ids) = places[value], items[value]
            is_free = place not in self._ids and item_id not in self._taken
            is_clear = not alone or not (other_places or other_ids)
            if is_free and is_clear and (not fits or fits(place, self._own[item_id])):
                self._tie(place, item_id)

    def _match_by_place(self, snapshot: ListSnapshot) -> None:
        """After an edit of both title and link: the rows stand as before, and show their old dates, ids or titles."""
        by_mark = {digest_of(item).title_key: item_id for item_id, item in self._own.items()}
        before = [by_mark.get(mark.title_key) for mark in snapshot.last]

        def pairs(newer: int) -> list[tuple[int, int]]:
            return [(place, old) for place, old in zip(range(newer, len(self._rows)), before, strict=False) if old]

        def evidence(newer: int) -> int:
            return sum(self._is_akin(place, self._own[old]) for place, old in pairs(newer))

        newer = max(range(min(len(self._rows), _MOST_NEWER)), key=evidence, default=0)
        if not self._ids and evidence(newer) >= max(_LEAST_RUN, _MOSTLY * len(pairs(newer))):
            for place, old in pairs(newer):
                if old not in self._taken and self._is_akin(place, self._own[old]):
                    self._tie(place, old)

    def _is_akin(self, place: int, item: Item) -> bool:
        row = self._rows[place]
        if row.date and item.date and row.date != item.date:
            return False
        shares_an_id = any(self._token_counts[token] == 1 for token in id_tokens(row.url) & id_tokens(item.url))
        is_alike = bool(row.date and item.date) or row.title in item.title or item.title in row.title
        return shares_an_id or (is_alike and not differ_in_numbers(row.url, item.url))

    def _by_title(self, snapshot: ListSnapshot, dates_may_differ: bool) -> Matches:
        same_titled = self._same_titled(dates_may_differ)
        runs = self._runs_in_place(snapshot)
        in_place = [place for place in same_titled if place in runs]
        is_general = len(in_place) > 1 and 2 * len(in_place) >= min(
            len(self._rows), snapshot.last_rows or len(self._own)
        )
        with_ids = sum(bool(self._sharing_an_id(place, same_titled[place])) for place in in_place)
        keep_ids = with_ids >= _MOSTLY * len(in_place) if is_general else snapshot.links_keep_ids
        has_relinked = snapshot.has_relinked or is_general
        before, unsure = len(self._ids), 0
        # Those in their old places choose first, so that a new notice can't take the item of its namesake.
        for place in [*in_place, *(place for place in same_titled if place not in runs)]:
            free = [item_id for item_id in same_titled[place] if item_id not in self._taken]
            by_id = self._sharing_an_id(place, free)
            if not free:
                continue
            row, item = self._rows[place], self._own[(by_id or free)[0]]
            is_reshaped = link_shape(row.url) != link_shape(item.url)
            is_undated = not row.date and not dates_may_differ
            is_open = is_undated and not (is_reshaped or by_id or self._keeps_its_page(row.url, item.url))
            is_next_issue = is_undated and _is_next_issue(row.url, item.url, bool(by_id))
            if self._rule.dedupe_by == "title":
                is_same = bool(row.slack) or dates_may_differ or (runs.get(place, 0) >= _LEAST_RUN and place > 0)
            elif is_next_issue or (is_open and self._rule.dedupe_by == "url+title"):
                is_same = False
            elif by_id and (is_reshaped or has_relinked):
                is_same = True
            elif keep_ids and not is_reshaped:
                is_same = False
            elif place in runs:
                is_same = is_general or runs[place] >= _LEAST_RUN or bool(row.date and row.date == item.date)
            else:
                is_unique = len(same_titled[place]) == 1
                is_same = has_relinked and (bool(row.date) or (is_reshaped and is_unique and not keep_ids))
            if is_same:
                self._tie(place, (by_id or free)[0])
                unsure += is_open and self._rule.dedupe_by == "url"
        has_relinked |= len(self._ids) - before > 1 and self._rule.dedupe_by != "title"
        return Matches(self._ids, has_relinked, keep_ids, unsure)

    def _keeps_its_page(self, url: str, old: str) -> bool:
        """Whether only the query has changed, of a page that no other row leads to."""
        path = url.partition("?")[0]
        return path == old.partition("?")[0] and self._path_counts[path] == 1

    def _same_titled(self, dates_may_differ: bool) -> dict[int, list[int]]:
        """For each row without an item, the items with its title and date whose links are no longer in the list."""
        by_title = defaultdict(list)
        for item_id, item in self._own.items():
            by_title[item.title].append(item_id)

        def fits(row: Item, item: Item) -> bool:
            if row.date and item.date:
                return abs((row.date - item.date).days) <= row.slack
            return row.date == item.date or dates_may_differ

        found = {
            place: [item_id for item_id in by_title.get(row.title, ()) if fits(row, self._own[item_id])]
            for place, row in enumerate(self._rows)
            if place not in self._ids
        }
        return {place: ids for place, ids in found.items() if not self._taken.issuperset(ids)}

    def _runs_in_place(self, snapshot: ListSnapshot) -> dict[int, int]:
        """The rows whose titles stand in the order of the last scan, with the length of the run that each is in."""
        newest = list(self._own.values())[: len(self._rows)]
        before = [mark.title for mark in snapshot.last] or [title_digest(item.title) for item in newest]
        now = [title_digest(row.title) for row in self._rows]
        # From the bottom, since of two rows with one title the upper is the newcomer.
        blocks = SequenceMatcher(None, before[::-1], now[::-1], autojunk=len(now) > 2000).get_matching_blocks()
        return {len(now) - 1 - at: size for _, start, size in blocks for at in range(start, start + size)}

    def _sharing_an_id(self, place: int, ids: list[int]) -> list[int]:
        """Those whose old link has a number or slug that, of all the rows, only this one's link has."""
        own = {token for token in id_tokens(self._rows[place].url) if self._token_counts[token] == 1}
        return [item_id for item_id in ids if own & id_tokens(self._own[item_id].url)]


def _is_edit_of(row: Item, old: Item, shared: set[str], has_its_id: bool) -> bool:
    """`shared` holds the numbers and slugs that only these two links have."""
    if row.title == old.title:  # a later date would be the next issue of a series
        return bool((shared or has_its_id) and row.date and old.date and row.date < old.date)
    if has_its_id or any(
        token.isdigit() and not _A_DAY.fullmatch(token) and not _A_YEAR.fullmatch(token) for token in shared
    ):
        return likeness(row.title, old.title) >= _REWORDED and share_a_word(row.title, old.title)
    has_same_numbers = re.findall(r"\d+", row.url) == re.findall(r"\d+", old.url)
    return has_same_numbers and row.date == old.date and is_corrected(row.title, old.title)


def _is_next_issue(url: str, old: str, shares_an_id: bool) -> bool:
    """Whether the link is the old one with another number or date, as that of a daily bulletin is."""
    if not differ_in_numbers(url, old):
        return False
    path, old_path = url.partition("?")[0], old.partition("?")[0]
    if path != old_path:
        return not shares_an_id or bool(_A_DAY.search(path))
    return not shares_an_id and not _TIMESTAMP.search(url)


def _is_within(short: str, long: str) -> bool:
    """Whether `long` is `short` with characters added."""
    characters = iter(long)
    return all(character in characters for character in short if not character.isspace())
