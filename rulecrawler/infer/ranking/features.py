"""What speaks for a candidate as the page's main list, and what for a page that has no list."""

import re
from itertools import islice
from math import log, log2
from statistics import fmean
from typing import TYPE_CHECKING

from rulecrawler.core.urls.patterns import leads_to_an_item
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.fields.title import letters
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.scoring.model import Feature, Model
from rulecrawler.infer.tables.analysis import PageAnalysis

if TYPE_CHECKING:
    from rulecrawler.infer.ranking.candidate import ListCandidate

_FULL_LIST = 30  # rows; more count for a third, since archives and site maps are the longest lists
FEATURED = re.compile(r"(?i)featured|spotlight|highlight|pick-?up|carousel|slider|swiper|hero|banner|focus")
_COMMENTS = re.compile(r"(?i)(?<![a-z-])comments?(?!-(?:open|closed)|ary)")
_LEAST_SHARE = 0.001
_HEADLINE_LETTERS = range(20, 45)  # from a section's name to an article's headline


def _length(one: "ListCandidate") -> float:
    return log(log2(1 + min(one.count, _FULL_LIST)) + log2(max(1, one.count / _FULL_LIST)) / 3)


def _prose_beside(one: "ListCandidate") -> float:
    if not one.rows or (one.is_under_page_heading and one.dated):
        return 0
    return log(1 + one.prose_outside / max(1, one.text_size))


def _share_of_main_part(one: "ListCandidate") -> float:
    share = one.text_size / max(1, one.analysis.places.central_size) if one.rows and not one.place.margin else 0
    return log(min(1, max(share, one.text_share, _LEAST_SHARE)))


def _is_named(one: "ListCandidate", names: re.Pattern[str], inside: int = 0) -> bool:
    """Whether such a name is on the rows, their ancestors or first children. Two rows are tried, as one may be odd."""

    def is_named(row: Element) -> bool:
        named = (row, *islice(row.iterancestors(), 3), *row[:inside])
        return any(names.search(f"{e.get('id', '')} {e.get('class', '')}") for e in named)

    return bool(one.rows) and is_named(one.rows[0]) and is_named(one.rows[len(one.rows) // 2])


def _title_leads_elsewhere(one: "ListCandidate") -> bool:
    links = (one.analysis.links.get(title) for title in one.title.elements)
    apart = sum(bool(link and link != url) for link, url in zip(links, one.urls, strict=False))
    return one.title.origin == "neighbour" and apart * 2 > len(one.urls)


def _in_a_margin(one: "ListCandidate") -> float:
    if not one.is_misnamed:
        return bool(one.place.margin)
    return 0 if one.is_under_page_heading else 0.25


def _in_running_text(one: "ListCandidate") -> float:
    def is_inline(link: Element | None) -> bool:
        if link is None or link.getparent().tag != "p":
            return False
        before = link.getparent().text if link.getprevious() is None else link.getprevious().tail
        return letters(before or "") > thresholds.TITLE_LETTERS / 2

    return fmean(is_inline(one.link.elements[place]) for place in one.kept) if one.link.elements else 0


def _headline(analysis: PageAnalysis) -> float:
    beyond = letters(analysis.places.headline) - _HEADLINE_LETTERS.start
    return min(1, max(0, beyond / len(_HEADLINE_LETTERS)))


def _holds_the_prose(one: "ListCandidate") -> float:
    """The share of the page's prose that stands between the rows. That is summaries, and no sign of an article."""
    places = one.analysis.places
    if not one.rows or not one.is_under_page_heading or not places.prose_share:
        return 0
    inside = 1 - one.prose_outside / places.prose_size
    return inside * places.prose_share * one.item_links


LIST = Model(
    "list",
    [
        Feature("long", _length, "the number of rows"),
        Feature("large", _share_of_main_part, "its share of the text outside menus and side bars"),
        Feature("wordy", lambda c: log(c.wordy), "titles rather than labels"),
        Feature("dated", lambda c: log(1 + 2 * c.dated), "a column of dates"),
        Feature(
            "featured", lambda c: _is_named(c, FEATURED, 3), "in an element that is named as a selection or a slider"
        ),
        Feature(
            "title beside the row", lambda c: c.title.origin in ("attribute", "neighbour"), "titles from elsewhere"
        ),
        Feature("title leads elsewhere", _title_leads_elsewhere, "titles that are links, but not the rows' links"),
        Feature("links alike", lambda c: c.links_alike - 1, "links that share a folder"),
        Feature("leads to items", lambda c: c.like_items - 1, "links like those of notices, not of sections"),
        Feature("rows alike", lambda c: log(max(c.rows_alike, 0.1)), "rows that are built in one way"),
        Feature("regular", lambda c: log(len(c.addresses) / len(c.urls)), "few rows that give no item"),
        Feature("rows are lists", lambda c: log(c.items_a_row), "several items in each row"),
        Feature("several boards", lambda c: c.joins_boards, "boards side by side, each with its heading"),
        Feature("paged", lambda c: c.is_paged, "a pager after the last row"),
        Feature("under the page's heading", lambda c: c.like_items * c.is_under_page_heading, "nothing in between"),
        Feature("headed as an aside", lambda c: c.is_headed_as_an_aside, 'a heading such as "Most read"'),
        Feature("in the main part", lambda c: c.place.main and not c.place.margin, "in the `main` element"),
        Feature("in a margin", _in_a_margin, "in a menu, a side bar or a footer"),
        Feature("hidden", lambda c: c.place.hidden, "in a tab that isn't shown"),
        Feature("scripted links", lambda c: bool(c.rows and c.link.regex), "addresses that are cut out of scripts"),
        Feature("in running text", _in_running_text, "links in the middle of sentences"),
        Feature("comments", lambda c: _is_named(c, _COMMENTS), "in an element that is named as comments"),
        Feature("holds the prose", _holds_the_prose, "the page's paragraphs stand between its rows"),
        Feature("beside prose", _prose_beside, "paragraphs above or below it, as related links have"),
    ],
)
NO_LIST = Model(
    "no list",
    [
        Feature("base", lambda _: 1, "the score that a list must beat on any page"),
        Feature(
            "article",
            lambda a: _headline(a) * a.places.prose_share,
            "a title as long as a headline, and paragraphs",
        ),
        Feature(
            "an item's address",
            lambda a: leads_to_an_item(a.page.url.partition("?")[0]) * a.places.prose_share,
            "paragraphs, at an address with a number or a long slug",
        ),
    ],
)
