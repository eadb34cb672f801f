"""Which of a page's tables are lists, best first."""

from collections.abc import Iterator, Sequence
from itertools import islice

from rulecrawler.core.text.clean import clean
from rulecrawler.core.text.titles import folded, is_cut_short
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.ranking.candidate import ListCandidate, read_table
from rulecrawler.infer.ranking.completion import completed
from rulecrawler.infer.ranking.features import LIST, NO_LIST
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.tables.analysis import PageAnalysis
from rulecrawler.infer.tables.table import Column

GROUPS_STUDIED = 30
_LONGEST_TITLE = 400  # characters
_ROW_BEFORE_TITLE = 3  # elements


def ranked(analysis: PageAnalysis, example: str | None = None) -> list[ListCandidate]:
    """Best first. `example` is a title that they must have."""
    found = _with_example(analysis, _folded(example)) if example else every_candidate(analysis)
    candidates = [
        candidate for candidate in found if candidate and (example or candidate.score >= thresholds.LEAST_OFFERED)
    ]
    candidates.sort(key=lambda candidate: (not is_a_list(candidate), -candidate.score))
    if candidates and (example or is_a_list(candidates[0])):
        whole = completed(candidates[0], candidates)
        if example or is_a_list(whole):
            candidates = [whole, *(candidate for candidate in candidates if candidate is not whole)]
    return candidates


def is_a_list(candidate: ListCandidate) -> bool:
    """Whether it scores better than "this page has no list", as a menu or an article's related links don't."""
    if not candidate.analysis.is_html:
        return True
    return may_be_a_list(candidate) and candidate.score >= NO_LIST.score(candidate.analysis)


def may_be_a_list(candidate: ListCandidate) -> bool:
    """Whether it has items and is no menu or side bar. No score makes up for failing this."""
    return (not candidate.place.margin or candidate.is_misnamed) and _has_items(candidate)


def chance_of(chosen: ListCandidate, candidates: Sequence[ListCandidate], read: set[str]) -> float:
    """The chance that it is the page's main list.

    Other readings of it, and lists that are `read` too, don't compete.
    """
    own = max(one.score for one in (chosen, *candidates) if is_part_of(one, chosen))
    rivals = [NO_LIST.score(chosen.analysis)] if chosen.analysis.is_html else []
    lists = [chosen]
    for one in (one for one in candidates if not one.addresses <= read):
        if may_be_a_list(one) and not any(is_part_of(one, other) or repeats(one, other) for other in lists):
            lists.append(one)
            rivals.append(one.score)
    return LIST.chance(own, rivals)


def is_part_of(candidate: ListCandidate, other: ListCandidate) -> bool:
    return len(candidate.addresses & other.addresses) * 2 > len(candidate.addresses)


def _has_items(candidate: ListCandidate) -> bool:
    if candidate.rows_alike <= thresholds.LEAST_ALIKE:
        return False
    are_items = candidate.item_links >= thresholds.NEARLY_ALL
    least_wordy = thresholds.LEAST_WORDY_OF_ITEMS if are_items else thresholds.LEAST_WORDY
    least_rows = thresholds.LEAST_UNDATED - (are_items and bool(candidate.date_column))
    is_wordy = candidate.count >= least_rows and candidate.wordy > least_wordy
    return candidate.dated > thresholds.MOSTLY or is_wordy


def is_worth_offering(candidate: ListCandidate, best: ListCandidate) -> bool:
    """Whether somebody might have meant it. Where the page has no sure list, they may have meant a doubtful one."""
    if not candidate.analysis.is_html or not is_a_list(best):
        return candidate.count > 1 and not (candidate.place.by_tag and not _has_items(candidate))
    is_like_notices = candidate.dated > thresholds.MOSTLY or candidate.item_links >= thresholds.NEARLY_ALL
    is_whole = candidate.has_one_item_a_row and not candidate.joins_boards
    is_wanted_whole = candidate.joins_boards and is_a_list(candidate)
    is_long = candidate.count >= thresholds.LEAST_UNDATED
    return is_long and is_like_notices and _has_items(candidate) and (is_whole or is_wanted_whole)


def every_candidate(analysis: PageAnalysis) -> Iterator[ListCandidate | None]:
    """Groups come in the order of their priority, and a menu is not studied once a list is found."""
    has_list = False
    for group in analysis.groups()[:GROUPS_STUDIED]:
        if has_list and analysis.is_menu(group):
            continue
        yield (candidate := read_table(analysis.table(group), analysis))
        has_list = has_list or bool(candidate and is_a_list(candidate))
    yield from (read_table(table, analysis) for table in analysis.data_tables())


def _with_example(analysis: PageAnalysis, example: str) -> Iterator[ListCandidate | None]:
    outline = analysis.outline
    short = (element for element in outline.elements if outline.size[element] < _LONGEST_TITLE)
    holders = [element for element in short if _is_like(example, outline.text(element))]
    holders += [link for link in outline.select("a[title]") if _is_like(example, link.get("title"))]
    holders += [element for element in outline.elements if _is_like(example, element.tail or "")]
    around: set[Element] = {above for holder in holders for above in (holder, *holder.iterancestors())}
    around |= {row for e in around for row in islice(e.itersiblings(preceding=True), _ROW_BEFORE_TITLE)}
    groups = [group for group in analysis.groups() if not around.isdisjoint(group)][:GROUPS_STUDIED]
    for table in (*(analysis.table(group, around.__contains__) for group in groups), *analysis.data_tables()):
        usual = read_table(table, analysis)
        distances = {c: distance for c in table.texts if (distance := _distance(example, c)) is not None}
        usual_distance = usual and _distance(example, usual.title)
        is_beaten = usual_distance and 0 in distances.values()  # by a column that has the very title
        if usual_distance is not None and not is_beaten:
            yield usual
        elif distances:
            nearest = min(distances, key=lambda c: (distances[c], -sum(map(bool, c.values)), c.cost))
            yield read_table(table, analysis, nearest)


def _folded(text: str) -> str:
    return folded(clean(text))


def _is_like(example: str, text: str) -> bool:
    """Whether the text matches the user's example, which may be a part of it or its uncut form."""
    return example in _folded(text) or is_cut_short(_folded(text), example)


def _distance(example: str, column: Column) -> int | None:
    """By how many characters the nearest value differs from the example; None if none is like it."""
    like = (value for value in column.values if _is_like(example, value))
    return min((abs(len(_folded(value)) - len(example)) for value in like), default=None)


def repeats(candidate: ListCandidate, better: ListCandidate) -> bool:
    """Whether it is another reading of the same list. A section of a list of sections is a list of its own."""
    rows, theirs = set(candidate.rows), set(better.rows)
    parents = {row.getparent() for row in rows}
    if rows < theirs and len(parents) == 1 and len(rows) >= thresholds.LEAST_UNDATED:
        return any(row.getparent() in parents for row in theirs - rows)
    if rows > theirs and candidate.joins_boards:  # all the boards together
        return False
    is_inside = any(not theirs.isdisjoint(row.iterancestors()) for row in candidate.rows[:1])
    if is_inside and better.has_one_item_a_row:
        return True
    titles, their_titles = ({title for title, _, _ in one.read()} for one in (candidate, better))
    is_around = len(candidate.addresses & better.addresses) * 2 > len(better.addresses) and not rows > theirs
    has_same_titles = len(titles & their_titles) * 2 > len(titles) and len(their_titles) > 1
    return is_part_of(candidate, better) or is_around or has_same_titles
