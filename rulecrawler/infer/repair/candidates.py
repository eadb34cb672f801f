"""The lists on a page that hold a rule's known items, with columns chosen so that those items read as before."""

import html
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace

from rulecrawler.core.item import Item
from rulecrawler.core.text.clean import clean
from rulecrawler.expressions.field import Field
from rulecrawler.expressions.patterns import compile_pattern
from rulecrawler.extract.parse.trees import Element
from rulecrawler.extract.rows.fields import read_date_texts, read_link, read_title
from rulecrawler.extract.rows.rows import Row
from rulecrawler.infer.draft.drafts import GROUPS_STUDIED
from rulecrawler.infer.fields.date import Dating, datings
from rulecrawler.infer.fields.link import choose_link
from rulecrawler.infer.fields.title import choose_title
from rulecrawler.infer.page.selector_parts import PATH
from rulecrawler.infer.ranking.candidate import Listing
from rulecrawler.infer.repair.evidence import Memory, Past
from rulecrawler.infer.tables.analysis import Survey
from rulecrawler.infer.tables.groups import Group
from rulecrawler.infer.tables.table import Column, Table
from rulecrawler.rules.rule import Rule

_Reader = Callable[[Field, Row], str]
_WITHOUT_BRACKETS = ".+"  # a whole match loses its [...] parts
_BRACKETED = {"[": r"\[[^\]]*\]", "【": "【[^】]*】", "(": r"\([^)]*\)"}
_PIECE = re.compile("|".join([*_BRACKETED.values(), r"\d+", "."]))
_SPECIAL = "\\.^$*+?()[]{}|"
_LONGEST_TITLE = 400  # characters
_OTHER_GROUPS = 5  # a list's links may be built from ids, and its titles trimmed, so that none is seen to be known
_NEARLY_ALL = 0.85
_SAMPLED_ONE_IN = 5  # of a long list's rows, at most


def recall(table: Table, survey: Survey, old: Rule, memory: Memory) -> Listing | None:
    """None if the table has no known item."""
    links = [*table.links, *_links_as_before(table, survey, old)]
    by_link, links = _best(links, lambda c: len({memory.key(url) for url in survey.urls(c) if memory.at(url)}))
    known = [memory.at(url) for url in survey.urls(links[0])] if by_link else None

    def agreement(column: Column) -> int:
        if known is None:
            return len({value for value in column.values if memory.titled(value)})
        return sum(
            any(item.title == value for item in items) for value, items in zip(column.values, known, strict=True)
        )

    agreeing, titles = _best(table.texts, agreement)
    if agreeing < max(1, by_link):
        trimmed = [*_as_before(table.texts, old.title, read_title, table, survey), *_trimmed(table, survey, known)]
        if (better := _best(trimmed, agreement))[0] > agreeing:
            agreeing, titles = better
    if not agreeing and not by_link:
        return None
    title = _of_the_same_kind(titles, old, table) if agreeing else choose_title(table)
    link = title and choose_link(replace(table, links=links), title, survey.urls)
    if not title or not link:
        return None
    known = known or [memory.titled(value) for value in title.values]
    listing = Listing(survey, table, title, link, _dating(table, title, survey, old, known) if old.date else None)
    return listing if listing.kept else None


def _best(columns: Iterable[Column], agreement: Callable[[Column], int]) -> tuple[int, list[Column]]:
    counts = {column: agreement(column) for column in columns}
    most = max(counts.values(), default=0)
    return most, [column for column, count in counts.items() if count == most]


def _of_the_same_kind(titles: list[Column], old: Rule, table: Table) -> Column | None:
    """The link's text and its `title` may agree on the known rows, and still differ on a long new one."""
    expressions = f"{old.row['title_selector']} {old.row['title_regex']}"
    by_attribute = bool(re.search(r"attr\(|/@|@title|title=", expressions))
    alike = [
        c for c in titles if (c.origin == "attribute") == by_attribute and (c.selector or c.regex or not old.title)
    ]
    fullest = max(sum(map(bool, column.values)) for column in titles)
    alike = [column for column in alike if sum(map(bool, column.values)) >= fullest * 0.9]
    return choose_title(replace(table, texts=alike or titles))


def _dating(table: Table, title: Column, survey: Survey, old: Rule, known: list[list[Item]]) -> Dating | None:
    def agreement(dating: Dating) -> int:
        return sum(
            any(day and item.date == day for item in items) for day, items in zip(dating.days, known, strict=True)
        )

    options = datings(table, title, survey.now, survey.language)
    dated = sum(any(item.date for item in items) for items in known)
    if max(map(agreement, options), default=0) < dated:
        sources = [*table.texts, *(_as_text(link) for link in table.links if link.selector and not link.regex)]
        columns = list(_as_before(sources, old.date, lambda f, row: read_date_texts(f, row)[-1], table, survey))
        options += datings(replace(table, texts=columns, links=[]), title, survey.now, survey.language)
    best = max(options, key=lambda dating: (agreement(dating), dating.score), default=None)
    return best if best and (best.score or agreement(best)) else None


def _as_text(link: Column) -> Column:
    selector = link.selector or ""
    if link.origin != "element" or re.search("::attr|@", selector):
        return link
    return link.but(selector=selector + ("/@href" if selector.startswith("xpath:") else "::attr(href)"))


def _links_as_before(table: Table, survey: Survey, old: Rule) -> Iterator[Column]:
    """For links that the rule built from an id, with url_regex and prefix."""
    sources = table.links if table.rows else table.links + table.texts
    for column in (*_as_before(sources, old.url, read_link, table, survey), *(sources if old.prefix else ())):
        yield column.but(prefix=old.prefix, cost=column.cost + 1)


def _as_before(columns: list[Column], old: Field, read: _Reader, table: Table, survey: Survey) -> Iterator[Column]:
    """What the field's old regex makes of each column, and of the row's source."""
    if not old.pattern:
        return
    field = Field(None, old.pattern, old.whole_match)
    yield from (_through(field, read, column, survey) for column in columns if column.selector and not column.regex)
    if table.outline and not old.selector:
        values = [read(field, Row(table.outline.source(row)[:5000], survey.budget)) for row in table.rows]
        yield Column(None, 2 * PATH, values, regex=old.pattern.source)


def _through(field: Field, read: _Reader, column: Column, survey: Survey) -> Column:
    assert field.pattern
    values = [value and read(field, Row(html.escape(value, quote=False), survey.budget)) for value in column.values]
    return column.but(values=values, regex=field.pattern.source, cost=column.cost + PATH)


def _trimmed(table: Table, survey: Survey, known: list[list[Item]] | None) -> Iterator[Column]:
    """Columns that hold the known titles with a label or a number around them, and a regex that takes that off."""
    for column in table.texts:
        if not column.selector:
            continue
        regexes = [_WITHOUT_BRACKETS] if any("[" in value for value in column.values) else []
        rows = zip(column.values, known or [], strict=False)
        if trimming := trimming_regex((value, item.title) for value, items in rows for item in items):
            regexes.append(trimming)
        for regex in regexes:
            yield _through(Field(None, compile_pattern("title_regex", regex)), read_title, column, survey)


def trimming_regex(pairs: Iterable[tuple[str, str]]) -> str | None:
    """For pairs of a text and the value that it may hold: a regex that takes off what usually stands around that."""
    around = [text.partition(value)[::2] for text, value in pairs if value in text]
    shapes = Counter((_shape(before), _shape(after)) for before, after in around if before or after)
    for shape, count in shapes.most_common(1):
        if count > 1:
            before, after = (f"(?:{part})?" if part else "" for part in shape)
            return f"^{before}(.+?){after}$"
    return None


def _shape(text: str) -> str:
    """A regex for this text, with any numbers and any words in brackets."""
    return "".join(map(_piece_shape, _PIECE.findall(text)))


def _piece_shape(piece: str) -> str:
    if piece.isdigit():
        return r"\d+"
    if len(piece) > 1:
        return _BRACKETED[piece[0]]
    return f"\\{piece}" if piece in _SPECIAL else piece


def known_elements(survey: Survey, memory: Memory) -> list[Element]:
    """Those that have a known item's link or title."""
    outline = survey.outline
    links = [
        link
        for link in outline.select("a[href]")
        if memory.at(survey.resolve(link.get("href"))) or memory.titled(clean(link.get("title", "")))
    ]
    texts = (element for element in outline.elements if 0 < outline.size[element] < _LONGEST_TITLE)
    return links + [element for element in texts if memory.titled(outline.text(element))]


def with_known_items(survey: Survey, old: Rule, memory: Memory, unwanted: Container[str]) -> Iterator[Listing]:
    """`unwanted` holds the titles of rows that the rule leaves out on purpose."""
    around = _with_ancestors(known_elements(survey, memory))
    groups = survey.groups(loosely=True)
    holding = [group for group in groups if not around.isdisjoint(group)]
    holding.sort(key=lambda group: -sum(row in around for row in group))
    chosen = [*holding[:GROUPS_STUDIED], *groups[:_OTHER_GROUPS]]
    narrowed = (_without(unwanted, group, survey) for group in chosen) if unwanted else chosen
    tables = [survey.table(group, around.__contains__) for group in dict.fromkeys(narrowed) if len(group) > 1]
    for table in (*tables, *survey.data_tables()):
        if listing := recall(table, survey, old, memory):
            yield listing


def by_promise(listings: list[Listing], old: Rule, past: Past, memory: Memory, awaited: set[str]) -> list[Listing]:
    """Of those that find nearly the most known items, first the one that is most like the list of old.

    `awaited` holds the titles of rows that the rule has missed.
    """
    evidence = {listing: memory.compare(listing.read(), awaited) for listing in listings}
    on_page = sum(map(memory.is_on_page, past.items))

    def known_in(listing: Listing) -> float:
        """A long list is judged by a sample, but has no more known items than the page has."""
        seen = evidence[listing]
        estimate = seen.recognised * listing.count / len(listing.addresses)
        return min(estimate, max(on_page, seen.recognised + _SAMPLED_ONE_IN * seen.moved))

    most = max(map(known_in, listings), default=0)

    def rank(listing: Listing) -> tuple[float, ...]:
        known, seen = known_in(listing), evidence[listing]
        shortfall = 0 if known >= _NEARLY_ALL * most else most - known
        missed = len(awaited - {title for title, _, _ in listing.read()})
        off_size = abs(listing.count - past.usual) if past.usual and not old.include_regex else 0
        return shortfall, missed, seen.among_known, off_size, -known, -listing.score

    return sorted(listings, key=rank)


def swallows(listing: Listing, other: Listing) -> bool:
    """Whether it has rows of the other, and more."""
    links = set(other.link.elements or ()) - {None}
    return listing.count > other.count and not links.isdisjoint(listing.link.elements or ())


def _with_ancestors(elements: list[Element]) -> set[Element]:
    found: set[Element] = set()
    for element in elements:
        while element is not None and element not in found:
            found.add(element)
            element = element.getparent()
    return found


def _without(titles: Container[str], group: Group, survey: Survey) -> Group:
    return tuple(row for row in group if not any(survey.outline.text(link) in titles for link in row.iter("a")))
