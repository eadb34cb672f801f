"""A table with its title, link and date chosen, and how much it looks like the page's main list."""

import datetime as dt
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise, takewhile
from math import log2, prod
from statistics import fmean

from rulecrawler.extract.trees import Element
from rulecrawler.infer import weights
from rulecrawler.infer.addresses import choose_link, pattern_of
from rulecrawler.infer.dating import Dating, datings
from rulecrawler.infer.places import Place
from rulecrawler.infer.survey import Survey
from rulecrawler.infer.table import Column, Table
from rulecrawler.infer.titles import choose_title, wordiness


@dataclass(eq=False)
class Listing:
    survey: Survey
    table: Table
    title: Column
    link: Column
    dating: Dating | None

    @cached_property
    def urls(self) -> list[str]:
        return self.survey.urls(self.link)

    @cached_property
    def kept(self) -> list[int]:
        """The places of the rows that are items, and not a heading, a pager or a "more" link among them."""
        read = [place for place, url in enumerate(self.urls) if url and self.title.values[place]]
        dated = {place for place in read if self.dating and self.dating.days[place]}
        expects_date = len(dated) * 2 > len(read)
        models = sorted(dated) if expects_date else read
        patterns = Counter(pattern_of(self.urls[place]) for place in models)
        ways = Counter(map(self._way_to_title, models))
        usual_words = fmean(wordiness(self.title.values[place]) for place in models) if models else 0
        rare = 0 if expects_date else len(read) / 5

        def oddities(place: int) -> int:
            return (
                expects_date
                + (patterns[pattern_of(self.urls[place])] <= rare)
                + (ways[self._way_to_title(place)] <= rare)
                + (wordiness(self.title.values[place]) < usual_words / 2)
            )

        return [place for place in read if place in dated or oddities(place) < 2]

    def _way_to_title(self, place: int) -> tuple[str, ...]:
        if not self.table.rows or not self.title.elements or (element := self.title.elements[place]) is None:
            return ()
        above = takewhile(lambda e: e is not self.table.rows[place], islice(element.iterancestors(), 6))
        return tuple(e.tag for e in above)

    @cached_property
    def rows(self) -> list[Element]:
        """The elements of the page that the rule should select."""
        dropped = set(self.table.rows) - {self.table.rows[place] for place in self.kept if self.table.rows}
        return [row for row in self.table.group if row not in dropped]

    @cached_property
    def addresses(self) -> set[str]:
        return {self.urls[place] for place in self.kept}

    @property
    def count(self) -> float:
        return len(self.addresses) * self.table.count / len(self.urls)

    @cached_property
    def place(self) -> Place:
        return self.survey.places.of(self.rows[len(self.rows) // 2].getparent()) if self.rows else Place()

    @cached_property
    def text_share(self) -> float:
        """Of the page's text."""
        outline, rows = self.survey.outline, set(self.rows)
        if self.title.origin == "neighbour" or (self.dating and self.dating.column.origin == "neighbour"):
            for row, following in pairwise(self.rows):  # what stands between two rows belongs to one of them
                if row.getparent() is following.getparent():
                    rows.update(islice(takewhile(lambda e: e not in rows, row.itersiblings()), 4))
        size = sum(outline.size[row] for row in rows if row.getparent() not in rows)
        return min(1, size / max(1, outline.size[outline.root])) if rows else 0.1 if self.survey.is_html else 1

    @cached_property
    def signals(self) -> dict[str, float]:
        titles = [self.title.values[place] for place in self.kept]
        patterns = Counter(map(pattern_of, self.addresses))
        wordy = fmean(map(wordiness, titles)) * (0.5 + 0.5 * len(set(titles)) / len(titles))
        ways = Counter(map(self._way_to_title, self.kept))
        links_alike = max(patterns.values()) / len(self.addresses)
        beyond_full = max(1, self.count / weights.FULL_LIST)
        is_paged = bool(self.rows) and self.survey.places.is_before_pager(self.rows[-1])
        return {
            "long": log2(1 + min(self.count, weights.FULL_LIST)) + log2(beyond_full) / 3,
            "wordy": wordy ** (1 - weights.DATES_EXCUSE_BREVITY * self.dated),
            "titled": weights.TITLED_BY.get(self.title.origin, 1),
            "dated": 1 + weights.DATED * self.dated,
            "links alike": weights.LINKS_UNLIKE + (1 - weights.LINKS_UNLIKE) * links_alike,
            "rows alike": (max(ways.values()) / len(self.kept)) ** 0.5,
            "one item a row": self._singleness(),
            "regular": (len(self.addresses) / len(self.urls)) ** weights.IRREGULAR_POWER,
            "large": max(self.text_share, 0.001) ** weights.TEXT_SHARE_POWER,
            "paged": weights.PAGED if is_paged else 1,
            "not headed as an aside": weights.ASIDE_HEADING if self.is_headed_as_an_aside else 1,
            "central": max(self.place.weight, weights.MISNAMED * self.is_misnamed),
        }

    @property
    def is_misnamed(self) -> bool:
        """It stands in something with the name of a menu or sidebar, but is too much of the page to be one."""
        is_named = bool(self.place.margin) and not self.place.hidden
        return is_named and self.dated > weights.MOSTLY and self.count > 5 and self.text_share > 0.25

    @property
    def is_headed_as_an_aside(self) -> bool:
        return bool(self.rows) and self.survey.places.is_after_aside_heading(self.rows[0])

    @property
    def dated(self) -> float:
        """From 0 to 1; a date that is only part of the title or of the link counts for less."""
        return min(1, self.dating.score / weights.SURE_DATE) if self.dating else 0

    @cached_property
    def score(self) -> float:
        return prod(self.signals.values()) if self.kept else 0

    def _singleness(self) -> float:
        """Low where each row is itself a list, with further links in the manner of its own."""
        if not (outline := self.table.outline):
            return 1
        counts = []
        for place in self.kept[:: len(self.kept) // 5 + 1]:
            row, link = self.table.rows[place], self.link.elements[place] if self.link.elements else None
            others = (a for a in islice(row.iter("a"), 30) if link is not None and _alike(a, link))
            counts.append(len({a.get("href") for a in others if wordiness(outline.text(a)) > 0.6}))
        return max(1, fmean(counts)) ** -0.5

    def read(self) -> list[tuple[str, str, dt.date | None]]:
        """The title, link and date of each item."""
        days = self.dating.days if self.dating else [None] * len(self.urls)
        firsts = {self.urls[place]: place for place in reversed(self.kept)}
        return [(self.title.values[place], self.urls[place], days[place]) for place in sorted(firsts.values())]

    def field_expressions(self) -> dict[str, str]:
        dates = self.dating.expressions() if self.dating else {}
        # A title that is the link's own text is best named as the link is.
        twins = (c for c in self.table.texts if c.selector == self.link.selector and not self.title.regex)
        title = next((column for column in twins if column.values == self.title.values), self.title)
        return title.expressions("title") | self.link.expressions("url") | dates


def _alike(one: Element, other: Element) -> bool:
    """Whether two links stand in like elements, but not in the same one."""
    for _ in range(3):
        if one is other or one is None or other is None:
            break
        if (one.tag, one.get("class")) != (other.tag, other.get("class")):
            return False
        one, other = one.getparent(), other.getparent()
    return True


def read_table(table: Table, survey: Survey, title: Column | None = None) -> Listing | None:
    """With the columns that look most like a title, a link and a date."""
    title = title or choose_title(table)
    link = title and choose_link(table, title, survey.urls)
    if not title or not link:
        return None
    dating = next((d for d in datings(table, title, survey.now, survey.language) if d.score), None)
    listing = Listing(survey, table, title, link, dating)
    return listing if listing.kept else None
