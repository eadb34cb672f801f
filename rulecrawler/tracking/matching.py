"""After an edit to a rule: which of the rows are items that it read before."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence

from rulecrawler.core.identity import link_identity
from rulecrawler.core.item import Item
from rulecrawler.extract.identity import identity
from rulecrawler.rules.rule import Rule


def match_rows(
    rule: Rule, rows: Sequence[Item], own: Mapping[int, Item], known: Mapping[int, int], list_url: str
) -> dict[int, int]:
    """The id of an item in `own` for each place in `rows` that has one. `known` holds those that identity found."""
    matched = {place: item_id for place, item_id in known.items() if item_id in own}
    taken = set(matched.values())

    def match_by(key: Callable[[Item], Hashable], candidates: Mapping[int, Item], alone: bool = True) -> None:
        """`alone`: a key counts only if one row and one item have it; else we'd risk overwriting another item."""
        items, places = defaultdict(list), defaultdict(list)
        for item_id, item in candidates.items():
            items[key(item)].append(item_id)
        for place, row in enumerate(rows):
            places[key(row)].append(place)
        for value, found in places.items():
            ids = items.get(value, [])
            if ids and (not alone or len(ids) == len(found) == 1) and found[0] not in matched and ids[0] not in taken:
                matched[found[0]] = ids[0]
                taken.add(ids[0])

    def link(item: Item) -> str:
        return link_identity(item.url, rule.ignore_params, list_url)

    match_by(lambda item: identity(rule, item.title, item.url, item.date, list_url), own, alone=False)
    match_by(link, own)
    match_by(lambda item: (item.title, item.date), own)
    # The same edit may have added a date expression, or taken it away.
    match_by(lambda item: item.title, own if not rule.date else {i: item for i, item in own.items() if not item.date})
    return matched
