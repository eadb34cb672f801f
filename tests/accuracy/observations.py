"""What fitting needs of each labelled page: its candidates' features, and how each would do as the draft."""

from multiprocessing import Pool
from typing import NamedTuple

from rulecrawler.core.limits import Budget
from rulecrawler.infer.draft.confidence import Reading
from rulecrawler.infer.draft.drafts import written
from rulecrawler.infer.ranking import rank
from rulecrawler.infer.ranking.completion import completed
from rulecrawler.infer.ranking.features import OF_NO_LIST
from rulecrawler.infer.scoring.model import measured
from rulecrawler.infer.tables.analysis import PageAnalysis

_MOST_CANDIDATES = 8


class Option(NamedTuple):
    features: dict
    is_right: bool
    reading: Reading
    same_list: set  # the places of the options that are parts of it
    repeats: set  # the places of the options that are other readings of it


class Observation(NamedTuple):
    name: str
    folder: str
    site: str
    has_list: bool
    page: dict  # the features of "no list"
    options: list


def _is_read(other, whole, draft):
    return rank.is_part_of(other, whole) or other.addresses <= {item.url for item in draft.items}


def observe(case):
    analysis = PageAnalysis(case.page, case.now, Budget())
    found = sorted(filter(None, rank.every_candidate(analysis)), key=lambda one: -one.score)
    lists = [one for one in found if not analysis.is_html or rank.may_be_a_list(one)][:_MOST_CANDIDATES]
    wholes = [completed(one, found) for one in lists]
    drafts = [written(whole, found) for whole in wholes]
    kept = [(one, whole, draft) for one, whole, draft in zip(lists, wholes, drafts, strict=True) if draft]
    options = [
        Option(
            one.features,
            case.is_read_by(item[:3] for item in draft.items),
            draft.reading,
            {at for at, (other, _, _) in enumerate(kept) if other is one or _is_read(other, whole, draft)},
            {at for at, (other, _, _) in enumerate(kept) if rank.repeats(other, whole)},
        )
        for one, whole, draft in kept
    ]
    page = measured(OF_NO_LIST, analysis) if analysis.is_html else {}
    return Observation(case.name, case.folder, case.site, bool(case.expected), page, options)


def observe_all(cases):
    with Pool() as pool:
        return pool.map(observe, cases, 1)
