"""What fitting needs of each labelled page: the features of each option, and whether it is right."""

from multiprocessing import Pool
from typing import NamedTuple

from rulecrawler.core.limits import Budget
from rulecrawler.infer.draft.confidence import Reading, chance_of_columns
from rulecrawler.infer.draft.drafts import written
from rulecrawler.infer.fields.date import DATE, DateFacts, date_columns
from rulecrawler.infer.fields.link import LINK, link_columns
from rulecrawler.infer.fields.title import TITLE, title_columns, trimmed
from rulecrawler.infer.ranking import rank
from rulecrawler.infer.ranking.completion import completed
from rulecrawler.infer.ranking.features import LIST, NO_LIST
from rulecrawler.infer.tables.analysis import PageAnalysis

_MOST_CANDIDATES = 8


class Option(NamedTuple):
    features: dict
    is_right: bool
    reading: Reading | None = None  # this and the rest only for a list
    same_list: set = frozenset()  # the places of the options that are parts of it
    repeats: set = frozenset()  # the places of the options that are other readings of it


class Observation(NamedTuple):
    name: str
    folder: str
    site: str
    has_list: bool
    page: dict  # the features of "no list"
    options: list
    columns: dict  # for "title", "link" and "date", the options in each table that has the list's rows


def _is_read(other, whole, draft):
    return rank.is_part_of(other, whole) or other.addresses <= {item.url for item in draft.items}


def observe(case):
    analysis = PageAnalysis(case.page, case.now, Budget())
    found = sorted(filter(None, rank.every_candidate(analysis)), key=lambda one: -one.score)
    lists = [one for one in found if not analysis.is_html or rank.may_be_a_list(one)][:_MOST_CANDIDATES]
    wholes = [completed(one, found) for one in lists]
    drafts = [written(whole, is_whole=True) for whole in wholes]
    kept = [(one, whole, draft) for one, whole, draft in zip(lists, wholes, drafts, strict=True) if draft]
    options = [
        Option(
            LIST.values(one),
            case.is_read_by(item[:3] for item in draft.items),
            draft.reading._replace(columns=chance_of_columns(whole)),
            {at for at, (other, _, _) in enumerate(kept) if other is one or _is_read(other, whole, draft)},
            {at for at, (other, _, _) in enumerate(kept) if rank.repeats(other, whole)},
        )
        for one, whole, draft in kept
    ]
    columns = {"title": [], "link": [], "date": []}
    for one in found[:_MOST_CANDIDATES]:
        for choice, of_table in _columns(one.table, analysis, case):
            if of_table not in columns[choice]:
                columns[choice].append(of_table)
    page = NO_LIST.values(analysis) if analysis.is_html else {}
    return Observation(case.name, case.folder, case.site, bool(case.expected), page, options, columns)


def _columns(table, analysis, case):
    """The options for each choice, if most of the table's rows are expected items."""
    expected = {item[1]: item for item in case.expected}
    urls = max(map(analysis.urls, table.links), key=lambda urls: len(expected.keys() & urls))
    items = {place: expected[url] for place, url in enumerate(urls) if url in expected}
    if len(items) * 2 <= len(urls):
        return

    def agrees(values, part):
        return sum(item[part] in (None, str(values[place])) for place, item in items.items()) >= 0.9 * len(items)

    titles = title_columns(table)
    yield "title", [Option(TITLE.values(one), agrees(trimmed(one.finished).values, 0)) for one in titles]
    if title := next((one.finished for one in titles if agrees(trimmed(one.finished).values, 0)), None):
        links = link_columns(table, title, analysis.urls)
        yield "link", [Option(LINK.values(one), agrees(analysis.urls(one.column), 1)) for one in links]
        dates = [one for one in date_columns(table, trimmed(title), analysis.now, analysis.language) if one.score]
        facts = [DateFacts(one, trimmed(title), analysis.now.date()) for one in dates]
        yield "date", [Option(DATE.values(one), agrees(one.dates.days, 2)) for one in facts]


def observe_all(cases):
    with Pool() as pool:
        return pool.map(observe, cases, 1)
