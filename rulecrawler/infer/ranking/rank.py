"""Which of a page's tables are lists, best first."""

from collections.abc import Iterator
from itertools import islice

from rulecrawler.core.text.clean import clean
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.ranking.candidate import Listing, read_table
from rulecrawler.infer.ranking.completion import completed
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.tables.analysis import Survey
from rulecrawler.infer.tables.table import Column

GROUPS_STUDIED = 30
_LONGEST_TITLE = 400  # characters
_SHORTEST_STEM = 6  # characters of a title that the page cuts short
_ROW_BEFORE_TITLE = 3  # elements


def ranked(survey: Survey, example: str | None = None) -> list[Listing]:
    """Best first. `example` is a title that they must have."""
    found = _with_example(survey, _folded(example)) if example else _all(survey)
    listings = [listing for listing in found if listing and (example or listing.score >= thresholds.LEAST_OFFERED)]
    listings.sort(key=lambda listing: (not is_a_list(listing), -listing.score))
    if listings and (example or is_a_list(listings[0])):
        whole = completed(listings[0], listings)
        if example or is_a_list(whole):
            listings = [whole, *(listing for listing in listings if listing is not whole)]
    return listings


def is_a_list(listing: Listing) -> bool:
    """As opposed to a menu, or to a few links that happen to stand together."""
    if not listing.survey.is_html:
        return True
    if listing.place.margin and not listing.is_misnamed:
        return False
    return listing.score >= thresholds.LEAST_SCORE and _has_items(listing)


def _has_items(listing: Listing) -> bool:
    if listing.signals["rows alike"] <= thresholds.LEAST_ALIKE:
        return False
    are_items = listing.item_links >= thresholds.NEARLY_ALL
    least_wordy = thresholds.LEAST_WORDY_OF_ITEMS if are_items else thresholds.LEAST_WORDY
    least_rows = thresholds.LEAST_UNDATED - (are_items and bool(listing.dating))
    is_wordy = listing.count >= least_rows and listing.signals["wordy"] > least_wordy
    return listing.dated > thresholds.MOSTLY or is_wordy


def is_worth_offering(listing: Listing, best: Listing) -> bool:
    """Whether somebody might have meant it. Where the page has no sure list, they may have meant a doubtful one."""
    if not listing.survey.is_html or not is_a_list(best):
        return listing.count > 1 and not (listing.place.by_tag and not _has_items(listing))
    is_like_notices = listing.dated > thresholds.MOSTLY or listing.item_links >= thresholds.NEARLY_ALL
    is_whole = listing.signals["one item a row"] > thresholds.SINGLE and listing.signals["one board"] == 1
    is_wanted_whole = listing.signals["one board"] < 1 and is_a_list(listing)
    is_long = listing.count >= thresholds.LEAST_UNDATED
    return is_long and is_like_notices and _has_items(listing) and (is_whole or is_wanted_whole)


def _all(survey: Survey) -> Iterator[Listing | None]:
    """Groups come in the order of their promise, and a menu is not studied once a list is found."""
    has_list = False
    for group in survey.groups()[:GROUPS_STUDIED]:
        if has_list and survey.is_menu(group):
            continue
        yield (listing := read_table(survey.table(group), survey))
        has_list = has_list or bool(listing and is_a_list(listing))
    yield from (read_table(table, survey) for table in survey.data_tables())


def _with_example(survey: Survey, example: str) -> Iterator[Listing | None]:
    outline = survey.outline
    short = (element for element in outline.elements if outline.size[element] < _LONGEST_TITLE)
    holders = [element for element in short if _is_like(example, outline.text(element))]
    holders += [link for link in outline.select("a[title]") if _is_like(example, link.get("title"))]
    holders += [element for element in outline.elements if _is_like(example, element.tail or "")]
    around: set[Element] = {above for holder in holders for above in (holder, *holder.iterancestors())}
    around |= {row for e in around for row in islice(e.itersiblings(preceding=True), _ROW_BEFORE_TITLE)}
    groups = [group for group in survey.groups() if not around.isdisjoint(group)][:GROUPS_STUDIED]
    for table in (*(survey.table(group, around.__contains__) for group in groups), *survey.data_tables()):
        usual = read_table(table, survey)
        distances = {c: distance for c in table.texts if (distance := _distance(example, c)) is not None}
        usual_distance = usual and _distance(example, usual.title)
        is_beaten = usual_distance and 0 in distances.values()  # by a column that has the very title
        if usual_distance is not None and not is_beaten:
            yield usual
        elif distances:
            nearest = min(distances, key=lambda c: (distances[c], -sum(map(bool, c.values)), c.cost))
            yield read_table(table, survey, nearest)


def _folded(text: str) -> str:
    return "".join(clean(text).casefold().split())


def _is_like(example: str, text: str) -> bool:
    """A user may type a part of the title, or all of one that the page cuts short."""
    text = _folded(text)
    stem = text.rstrip(".…")
    return example in text or (stem != text and len(stem) >= _SHORTEST_STEM and example.startswith(stem))


def _distance(example: str, column: Column) -> int | None:
    """By how many characters the nearest value differs from the example; None if none is like it."""
    like = (value for value in column.values if _is_like(example, value))
    return min((abs(len(_folded(value)) - len(example)) for value in like), default=None)


def repeats(listing: Listing, better: Listing) -> bool:
    """Whether it is another reading of the same list. A section of a list of sections is a list of its own."""
    rows, theirs = set(listing.rows), set(better.rows)
    parents = {row.getparent() for row in rows}
    if rows < theirs and len(parents) == 1 and len(rows) >= thresholds.LEAST_UNDATED:
        return any(row.getparent() in parents for row in theirs - rows)
    if rows > theirs and listing.signals["one board"] < 1:  # all the boards together
        return False
    is_inside = any(not theirs.isdisjoint(row.iterancestors()) for row in listing.rows[:1])
    if is_inside and better.signals["one item a row"] > thresholds.SINGLE:
        return True
    titles, their_titles = ({title for title, _, _ in one.read()} for one in (listing, better))
    has_same_links = len(listing.addresses & better.addresses) * 2 > len(listing.addresses)
    is_around = len(listing.addresses & better.addresses) * 2 > len(better.addresses) and not rows > theirs
    return has_same_links or is_around or (len(titles & their_titles) * 2 > len(titles) and len(their_titles) > 1)
