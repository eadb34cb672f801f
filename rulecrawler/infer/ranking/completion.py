"""Completes a candidate that leaves some of its list unread: its rows are groups of items, or it is only one part."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise, takewhile
from statistics import fmean

from rulecrawler.core import limits
from rulecrawler.core.text.titles import wording
from rulecrawler.core.urls.patterns import home_of, is_document, leads_to_an_item, pattern_of, shape_of
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.fields.title import wordiness
from rulecrawler.infer.page.selector_parts import HEADINGS, classes, kind
from rulecrawler.infer.ranking.candidate import ListCandidate, Part, read_table, run_on
from rulecrawler.infer.ranking.features import FEATURED
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.tables.groups import Group, rows_around

_ROUNDS = 2  # of splitting, for groups within groups
_LINKS_PER_ROW = 10

Way = tuple[tuple[str, ...], ...]  # the kinds of the elements from a link up to its row


def completed(candidate: ListCandidate, others: Sequence[ListCandidate]) -> ListCandidate:
    """`others` are the page's other candidates, among which are the finer readings of JSON."""
    if not candidate.rows:
        fuller = (other for other in others if other.count > candidate.count and _reads_more(other, candidate))
        return max(fuller, key=lambda other: other.count, default=candidate)
    close = [other for other in others if other.score >= thresholds.NEARLY_ALL * candidate.score]
    close = [other for other in close if other.dated > thresholds.NEARLY_ALL]
    if dated := next((other for other in close if _is_dated_part(other, candidate)), None):
        return dated
    wider = (other for other in close if set(other.rows) > set(candidate.rows) and _reads_more(other, candidate))
    candidate = next(wider, candidate)  # a dated row too many is better than one too few
    for _ in range(_ROUNDS):
        candidate = _split(candidate) or candidate
    return _widened(candidate) or candidate


def further_blocks(candidate: ListCandidate) -> Iterator[ListCandidate]:
    """The parts of the same list in other markup, such as its featured rows, or the rows under those."""
    analysis, rows = candidate.analysis, set(candidate.rows)
    if not rows or candidate.dated <= thresholds.MOSTLY:
        return
    patterns = set(map(pattern_of, candidate.addresses))
    alike = {link: url for link, url in analysis.links.items() if pattern_of(url) in patterns}
    ours = {link: url for link, url in alike.items() if not rows.isdisjoint((link, *link.iterancestors()))}
    read = set(ours.values())
    blocks = defaultdict(list)
    for row in rows_around({link: url for link, url in alike.items() if link not in ours}, ours):
        if row in analysis.outline.dated and analysis.places.of(row) == candidate.place:
            blocks[row.getparent(), row.tag].append(row)
    for block in islice(blocks.values(), thresholds.MOST_BOARDS):
        other = read_table(analysis.table(tuple(block)), analysis)
        if other and other.addresses.isdisjoint(read) and _continues(other, candidate):
            yield other


def _continues(other: ListCandidate, candidate: ListCandidate) -> bool:
    """Whether its dates take up where the candidate's end, or it follows them with no heading."""
    outline = candidate.analysis.outline
    first, second = sorted((other, candidate), key=lambda one: outline.order[one.rows[0]])
    upper, lower = first.parts[-1], replace(second.parts[0], before=first.rows[-1])
    if other.dated <= thresholds.MOSTLY or other.wordy < thresholds.LEAST_WORDY or not (upper.days and lower.days):
        return False
    if outline.end(first.rows[-1]) > outline.order[second.rows[0]]:
        return False
    homes = sorted(home_of(list(one.addresses)) for one in (first, second))
    if not homes[1].startswith(homes[0]) or (second is other and FEATURED.search(lower.heading)):
        return False
    newer, older = ([day for day in one.days if day] for one in (first, second))
    if dt.timedelta() <= min(newer) - max(lower.days) <= max(max(days) - min(days) for days in (newer, older)):
        return True
    between = outline.elements[outline.end(first.rows[-1]) : outline.order[second.rows[0]]]
    return not lower.heading and not any(outline.size[e] and (e.tag in HEADINGS or e.tag == "a") for e in between)


def _is_dated_part(other: ListCandidate, candidate: ListCandidate) -> bool:
    """Whether it is the list without the standing links beside it, which have no date and lead to no item."""
    if candidate.dated >= other.dated:
        return False
    return other.addresses < candidate.addresses and not any(
        map(leads_to_an_item, candidate.addresses - other.addresses)
    )


def _split(candidate: ListCandidate) -> ListCandidate | None:
    """With a row for each item, where a row held several, or was a list that has only one today."""
    links = _like_links_in_rows(candidate)
    for height in _heights(candidate, links):
        rows = (_up_from(link, height) for of_row in links.values() for link in of_row)
        for finer in _readings(tuple(dict.fromkeys(rows)), candidate):
            if _reads_more(finer, candidate) or (finer.read() == candidate.read() and finer.count == candidate.count):
                return finer
    return None


def _like_links_in_rows(candidate: ListCandidate) -> dict[Element, list[Element]]:
    """For each row, the links that stand in it as the candidate's own do."""
    ways = {_way(link, row) for row, link in _own_links(candidate)}
    linked = candidate.analysis.outline.links
    return {
        row: [link for link in row.iterdescendants("a") if linked[link] and _way(link, row) in ways]
        for row in candidate.rows
    }


def _own_links(candidate: ListCandidate) -> list[tuple[Element, Element]]:
    """Each row of the sample with its link."""
    elements = candidate.link.elements
    return [(candidate.table.rows[place], elements[place]) for place in candidate.kept if elements]


def _heights(candidate: ListCandidate, links: dict[Element, list[Element]]) -> Iterator[int]:
    """How far above a link the element of its own item may be."""
    heights: Counter[int] = Counter()
    for found in links.values():
        for link, other in pairwise(found[:_LINKS_PER_ROW]):
            if link.get("href") != other.get("href"):
                shared = set(other.iterancestors())
                heights[sum(above not in shared for above in link.iterancestors())] += 1
    yield from (height for height, _ in heights.most_common(2))
    if not heights and (own := _own_links(candidate)):
        row, link = own[0]
        for height, above in enumerate(_between(link, row), 1):
            if above.tag == "li" and all(len(_up_from(one, height + 1)) == 1 for _, one in own):
                yield height


def _between(link: Element, row: Element) -> list[Element]:
    return [] if link is row else list(takewhile(lambda above: above is not row, link.iterancestors()))


def _up_from(link: Element, height: int) -> Element:
    return [link, *islice(link.iterancestors(), height)][-1]


def _way(link: Element, row: Element) -> Way:
    return tuple(kind(element, most=1) for element in (link, *_between(link, row)))


def _readings(group: Group, model: ListCandidate) -> Iterator[ListCandidate]:
    """The group as it reads by itself, and with the model's title."""
    if not 1 < len(group) <= limits.ROWS_PER_PAGE:
        return
    table = model.analysis.table(group)
    if natural := read_table(table, model.analysis):
        yield natural
    known = {title for title, _, _ in model.read()}
    title = max(table.texts, key=lambda column: (len(known.intersection(column.values)), -column.cost), default=None)
    if title and (forced := read_table(table, model.analysis, title)):
        yield forced


def _reads_more(fuller: ListCandidate, candidate: ListCandidate) -> bool:
    """Whether it reads the candidate's items, and further ones that have titles of their own."""
    ours = {url: title for title, url, _ in candidate.read()}
    theirs = {url: title for title, url, _ in fuller.read()}
    shared = ours.keys() & theirs.keys()
    is_sample = max(fuller.table.count - len(fuller.urls), candidate.table.count - len(candidate.urls)) > 0
    if (
        fuller.count <= candidate.count
        or not shared
        or (len(shared) < thresholds.NEARLY_ALL * len(ours) and not is_sample)
    ):
        return False
    further = [title for url, title in theirs.items() if url not in ours] or list(theirs.values())
    are_own = len(set(further) - set(ours.values())) > thresholds.MOSTLY * len(further)
    wordy = fmean(map(wordiness, further)) / fmean(map(wordiness, ours.values()))
    if fmean(ours[url] == theirs[url] for url in shared) >= thresholds.NEARLY_ALL:
        return are_own and wordy > thresholds.MOSTLY
    are_distinct = len(set(map(wording, theirs.values()))) >= thresholds.NEARLY_ALL * len(theirs)
    were_headings = all(map(candidate.analysis.outline.is_dated, ours.values()))  # such as "Sitting of 3 May"
    return are_distinct and were_headings and wordy >= 1


def _widened(candidate: ListCandidate) -> ListCandidate | None:
    """With the rows that stand in other containers: a second table, the batch behind "Show more"."""
    group = _look_alikes(candidate)
    if len(group) == len(candidate.rows):
        return None
    for wider in _readings(group, candidate):
        ours = set(candidate.rows)
        core = [part for part in wider.parts if not ours.isdisjoint(part.rows)]
        chosen = tuple(row for part in _with_those_that_belong(core, wider.parts, candidate) for row in part.rows)
        if not core or len(chosen) <= len(ours):
            continue
        candidates = [wider] if list(chosen) == wider.rows else _readings(chosen, candidate)
        if found := next((one for one in candidates if _reads_more(one, candidate)), None):
            return found
    return None


def _look_alikes(candidate: ListCandidate) -> Group:
    """The candidate's rows, and the page's other elements that are built like them around a link like theirs."""
    analysis, outline = candidate.analysis, candidate.analysis.outline
    own = _own_links(candidate)
    builds = {_build(row, link) for row, link in own}
    heights = {len(_between(link, row)) + (link is not row) for row, link in own}
    patterns = {pattern_of(url) for url in candidate.addresses}
    marks = {kind(link) for _, link in own if classes(link)}
    shapes = {shape_of(url) for url in candidate.addresses}
    are_files = all(map(is_document, candidate.addresses))
    needs_date = all(row in outline.dated for row, _ in own)
    rows = set(candidate.rows)
    taken = rows | {above for row in rows for above in row.iterancestors()}
    for link, url in analysis.links.items():
        is_marked_alike = needs_date and kind(link) in marks
        if not (pattern_of(url) in patterns or is_marked_alike) or not rows.isdisjoint((link, *link.iterancestors())):
            continue
        for row in (_up_from(link, height) for height in heights):
            is_like = _build(row, link) in builds and (row in outline.dated or not needs_date)
            leads_alike = needs_date or shape_of(url) in shapes or (are_files and is_document(url))
            if (
                is_like
                and leads_alike
                and row not in taken
                and analysis.places.of(row).margin == candidate.place.margin
            ):
                rows.add(row)
    return tuple(sorted(rows, key=outline.order.__getitem__))


def _build(row: Element, link: Element) -> tuple[object, ...]:
    """Old pages vary a row's classes and attributes, so a table row is known by its cells."""
    tags = tuple(element.tag for element in _between(link, row))
    return (row.tag, len(row), tags) if row.tag == "tr" else (kind(row), tags)


def _with_those_that_belong(core: list[Part], parts: list[Part], candidate: ListCandidate) -> list[Part]:
    """Outward from the core, so that each part is compared with its nearest neighbour in the list."""
    if not core:
        return []
    first, last = parts.index(core[0]), parts.index(core[-1])
    taken = [part for part in parts[first : last + 1] if part in core or not part.is_another_board_than(core[0])]
    for before, part in pairwise(parts[last:]):
        if _belongs(part, taken[-1], before is taken[-1] and run_on([before, part]), candidate):
            taken.append(part)
    for after, part in pairwise(parts[first::-1]):
        if _belongs(part, taken[0], after is taken[0] and run_on([part, after]), candidate):
            taken.insert(0, part)
    return taken


def _kinds(part: Part) -> set[tuple[str, str]]:
    """The classes of its rows, each with those of their container."""
    return {(outer, inner) for outer in classes(part.rows[0].getparent()) for inner in classes(part.rows[0])}


def _belongs(part: Part, neighbour: Part, runs_on: bool, candidate: ListCandidate) -> bool:
    is_teaser = len(candidate.addresses.intersection(part.urls)) * 2 > len(part.urls)
    is_twin = bool(part.days and neighbour.days and _kinds(part) & _kinds(neighbour))
    upper, lower = sorted((part.rows[-1], neighbour.rows[-1]), key=candidate.analysis.outline.order.__getitem__)
    if is_twin and candidate.analysis.is_before_pager(lower) and not candidate.analysis.is_before_pager(upper):
        return not is_teaser  # a list goes on up to its pager
    if (
        is_teaser
        or candidate.analysis.places.is_after_aside_heading(part.rows[0])
        or part.is_another_board_than(neighbour)
    ):
        return False
    if runs_on:
        return True
    if part.is_hidden and not neighbour.is_hidden:  # another tab
        return False
    if not part.urls:  # it is beyond the sample of a long list
        return True
    if neighbour.days and not part.days:
        return False
    if part.column_headings and part.column_headings == neighbour.column_headings:
        return True
    are_files = all(map(is_document, (*part.urls, *neighbour.urls)))
    is_beside = part.rows[0].getparent() in set(neighbour.rows[0].iterancestors())
    is_dated = bool(part.days and neighbour.days)
    return (
        (is_twin and not part.heading)
        or (are_files and is_dated)
        or (part.home == neighbour.home and (is_beside or not part.heading))
    )
