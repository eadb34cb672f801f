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
from rulecrawler.infer.fields.date import DateColumn, date_columns
from rulecrawler.infer.fields.link import choose_link
from rulecrawler.infer.fields.title import choose_title
from rulecrawler.infer.page.selector_parts import PATH
from rulecrawler.infer.ranking.candidate import ListCandidate
from rulecrawler.infer.ranking.rank import GROUPS_STUDIED
from rulecrawler.infer.repair.evidence import KnownItems, RowIndex
from rulecrawler.infer.tables.analysis import PageAnalysis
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


def recall(table: Table, analysis: PageAnalysis, old: Rule, index: RowIndex) -> ListCandidate | None:
    """None if the table has no known item."""
    links = [*table.links, *_links_as_before(table, analysis, old)]
    by_link, links = _best(links, lambda c: len({index.key(url) for url in analysis.urls(c) if index.at(url)}))
    known = [index.at(url) for url in analysis.urls(links[0])] if by_link else None

    def agreement(column: Column) -> int:
        if known is None:
            return len({value for value in column.values if index.titled(value)})
        return sum(
            any(item.title == value for item in items) for value, items in zip(column.values, known, strict=True)
        )

    agreeing, titles = _best(table.texts, agreement)
    if agreeing < max(1, by_link):
        trimmed = [*_as_before(table.texts, old.title, read_title, table, analysis), *_trimmed(table, analysis, known)]
        if (better := _best(trimmed, agreement))[0] > agreeing:
            agreeing, titles = better
    if not agreeing and not by_link:
        return None
    title = _of_the_same_kind(titles, old, table) if agreeing else choose_title(table)
    link = title and choose_link(replace(table, links=links), title, analysis.urls)
    if not title or not link:
        return None
    known = known or [index.titled(value) for value in title.values]
    candidate = ListCandidate(
        analysis, table, title, link, _date_column(table, title, analysis, old, known) if old.date else None
    )
    return candidate if candidate.kept else None


def _best(columns: Iterable[Column], agreement: Callable[[Column], int]) -> tuple[int, list[Column]]:
    counts = {column: agreement(column) for column in columns}
    most = max(counts.values(), default=0)
    return most, [column for column, count in counts.items() if count == most]


def _of_the_same_kind(titles: list[Column], old: Rule, table: Table) -> Column | None:
    """The title column of the old rule's kind, text or attribute. The two may differ only on a long new title."""
    expressions = f"{old.row['title_selector']} {old.row['title_regex']}"
    by_attribute = bool(re.search(r"attr\(|/@|@title|title=", expressions))
    alike = [
        c for c in titles if (c.origin == "attribute") == by_attribute and (c.selector or c.regex or not old.title)
    ]
    fullest = max(sum(map(bool, column.values)) for column in titles)
    alike = [column for column in alike if sum(map(bool, column.values)) >= fullest * 0.9]
    return choose_title(replace(table, texts=alike or titles))


def _date_column(
    table: Table, title: Column, analysis: PageAnalysis, old: Rule, known: list[list[Item]]
) -> DateColumn | None:
    def agreement(date_column: DateColumn) -> int:
        return sum(
            any(day and item.date == day for item in items) for day, items in zip(date_column.days, known, strict=True)
        )

    options = date_columns(table, title, analysis.now, analysis.language)
    dated = sum(any(item.date for item in items) for items in known)
    if max(map(agreement, options), default=0) < dated:
        sources = [*table.texts, *(_as_text(link) for link in table.links if link.selector and not link.regex)]
        columns = list(_as_before(sources, old.date, lambda f, row: read_date_texts(f, row)[-1], table, analysis))
        options += date_columns(replace(table, texts=columns, links=[]), title, analysis.now, analysis.language)
    best = max(options, key=lambda date_column: (agreement(date_column), date_column.score), default=None)
    return best if best and (best.score or agreement(best)) else None


def _as_text(link: Column) -> Column:
    selector = link.selector or ""
    if link.origin != "element" or re.search("::attr|@", selector):
        return link
    return link.but(selector=selector + ("/@href" if selector.startswith("xpath:") else "::attr(href)"))


def _links_as_before(table: Table, analysis: PageAnalysis, old: Rule) -> Iterator[Column]:
    """For links that the rule built from an id, with url_regex and prefix."""
    sources = table.links if table.rows else table.links + table.texts
    for column in (*_as_before(sources, old.url, read_link, table, analysis), *(sources if old.prefix else ())):
        yield column.but(prefix=old.prefix, cost=column.cost + 1)


def _as_before(
    columns: list[Column], old: Field, read: _Reader, table: Table, analysis: PageAnalysis
) -> Iterator[Column]:
    """What the field's old regex makes of each column, and of the row's source."""
    if not old.pattern:
        return
    field = Field(None, old.pattern, old.whole_match)
    yield from (_through(field, read, column, analysis) for column in columns if column.selector and not column.regex)
    if table.outline and not old.selector:
        values = [read(field, Row(table.outline.source(row)[:5000], analysis.budget)) for row in table.rows]
        yield Column(None, 2 * PATH, values, regex=old.pattern.source)


def _through(field: Field, read: _Reader, column: Column, analysis: PageAnalysis) -> Column:
    assert field.pattern
    values = [value and read(field, Row(html.escape(value, quote=False), analysis.budget)) for value in column.values]
    return column.but(values=values, regex=field.pattern.source, cost=column.cost + PATH)


def _trimmed(table: Table, analysis: PageAnalysis, known: list[list[Item]] | None) -> Iterator[Column]:
    """Columns that hold the known titles with a label or a number around them, and a regex that takes that off."""
    for column in table.texts:
        if not column.selector:
            continue
        regexes = [_WITHOUT_BRACKETS] if any("[" in value for value in column.values) else []
        rows = zip(column.values, known or [], strict=False)
        if trimming := trimming_regex((value, item.title) for value, items in rows for item in items):
            regexes.append(trimming)
        for regex in regexes:
            yield _through(Field(None, compile_pattern("title_regex", regex)), read_title, column, analysis)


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


def known_elements(analysis: PageAnalysis, index: RowIndex) -> list[Element]:
    """Those that have a known item's link or title."""
    outline = analysis.outline
    links = [
        link
        for link in outline.select("a[href]")
        if index.at(analysis.resolve(link.get("href"))) or index.titled(clean(link.get("title", "")))
    ]
    texts = (element for element in outline.elements if 0 < outline.size[element] < _LONGEST_TITLE)
    return links + [element for element in texts if index.titled(outline.text(element))]


def with_known_items(
    analysis: PageAnalysis, old: Rule, index: RowIndex, unwanted: Container[str]
) -> Iterator[ListCandidate]:
    """`unwanted` holds the titles of rows that the rule leaves out on purpose."""
    around = _with_ancestors(known_elements(analysis, index))
    groups = analysis.groups(loosely=True)
    holding = [group for group in groups if not around.isdisjoint(group)]
    holding.sort(key=lambda group: -sum(row in around for row in group))
    chosen = [*holding[:GROUPS_STUDIED], *groups[:_OTHER_GROUPS]]
    narrowed = (_without(unwanted, group, analysis) for group in chosen) if unwanted else chosen
    tables = [analysis.table(group, around.__contains__) for group in dict.fromkeys(narrowed) if len(group) > 1]
    for table in (*tables, *analysis.data_tables()):
        if candidate := recall(table, analysis, old, index):
            yield candidate


def by_priority(
    candidates: list[ListCandidate], old: Rule, known_items: KnownItems, index: RowIndex, awaited: set[str]
) -> list[ListCandidate]:
    """Of those that find nearly the most known items, first the one that is most like the list of old.

    `awaited` holds the titles of rows that the rule has missed.
    """
    evidence = {candidate: index.compare(candidate.read(), awaited) for candidate in candidates}
    on_page = sum(map(index.is_on_page, known_items.items))

    def known_in(candidate: ListCandidate) -> float:
        """A long list is judged by a sample, but has no more known items than the page has."""
        seen = evidence[candidate]
        estimate = seen.recognised * candidate.count / len(candidate.addresses)
        return min(estimate, max(on_page, seen.recognised + _SAMPLED_ONE_IN * seen.moved))

    most = max(map(known_in, candidates), default=0)

    def rank(candidate: ListCandidate) -> tuple[float, ...]:
        known, seen = known_in(candidate), evidence[candidate]
        shortfall = 0 if known >= _NEARLY_ALL * most else most - known
        missed = len(awaited - {title for title, _, _ in candidate.read()})
        off_size = abs(candidate.count - known_items.usual) if known_items.usual and not old.include_regex else 0
        return shortfall, missed, seen.among_known, off_size, -known, -candidate.score

    return sorted(candidates, key=rank)


def swallows(candidate: ListCandidate, other: ListCandidate) -> bool:
    """Whether it has rows of the other, and more."""
    links = set(other.link.elements or ()) - {None}
    return candidate.count > other.count and not links.isdisjoint(candidate.link.elements or ())


def _with_ancestors(elements: list[Element]) -> set[Element]:
    found: set[Element] = set()
    for element in elements:
        while element is not None and element not in found:
            found.add(element)
            element = element.getparent()
    return found


def _without(titles: Container[str], group: Group, analysis: PageAnalysis) -> Group:
    return tuple(row for row in group if not any(analysis.outline.title_of(link) in titles for link in row.iter("a")))
