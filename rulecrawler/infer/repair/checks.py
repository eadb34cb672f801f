"""When a draft counts as proved. A wrong repair is worse than none, so each test here can only say no."""

from collections.abc import Iterator

from rulecrawler.infer.ranking.candidate import ListCandidate
from rulecrawler.infer.repair.evidence import Evidence, KnownItems
from rulecrawler.infer.repair.page_identity import ListPosition, PageIdentity, names_a_selection
from rulecrawler.infer.repair.result import Objection, ObjectionCode
from rulecrawler.rules.columns import DRAFTED

NOT_THE_MAIN_LIST = frozenset(
    {
        ObjectionCode.MARGIN,
        ObjectionCode.RIVAL,
        ObjectionCode.SIDE_LIST,
        ObjectionCode.TEASER,
        ObjectionCode.APART,
        ObjectionCode.SHORT,
    }
)
TOO_FEW_KNOWN = frozenset({ObjectionCode.NOTHING_KNOWN, ObjectionCode.ONE_KNOWN, ObjectionCode.FEW_TITLES})
ONLY_A_PART = TOO_FEW_KNOWN | {ObjectionCode.SHORT, ObjectionCode.HOLES, ObjectionCode.ROWS_LOST}

_LEAST_KNOWN = 2
_LEAST_BY_TITLE = 4  # with neither links nor dates, it takes more titles in their old order
# Shares of the recognised items. Notices do get corrected, pinned and withdrawn.
_MOST_DIFFERING = 1 / 9
_MOST_AMONG_KNOWN = 1 / 4
_MOST_DISPLACED = 1 / 4
_MOST_GONE = 1 / 3
# Shares of the usual number of items.
_SHORT, _VERY_SHORT = 0.75, 0.5
_SMALL_TEXT_SHARE = 0.2
_RIVAL_SCORE, _RIVAL_TEXT = 1.3, 2  # times the list's own, at which another list is the page's main one


def about_items(evidence: Evidence, known_items: KnownItems, is_elsewhere: bool) -> Iterator[Objection]:
    """Whether these are the list's items, in its order and with no others. Another page must match more closely."""
    known = evidence.recognised
    if not known and not evidence.differing:
        yield ObjectionCode.NOTHING_KNOWN.objection()
    elif evidence.differing > known * _MOST_DIFFERING:
        yield ObjectionCode.DIFFERING.objection(count=evidence.differing)
    elif known < min(_LEAST_KNOWN, len(known_items.items)):
        yield ObjectionCode.ONE_KNOWN.objection()
    elif known == evidence.by_title and known < _LEAST_BY_TITLE:
        yield ObjectionCode.FEW_TITLES.objection(count=known)
    allows_strangers = not is_elsewhere and not known_items.left_out
    if evidence.among_known > (max(1, known * _MOST_AMONG_KNOWN) if allows_strangers else 0):
        yield ObjectionCode.AMONG_KNOWN.objection(count=evidence.among_known)
    if evidence.displaced > known * _MOST_DISPLACED:
        yield ObjectionCode.OUT_OF_ORDER.objection()
    gone = evidence.holes + (evidence.gone_from_top if is_elsewhere else 0)
    if gone > max(1, known * _MOST_GONE):
        yield ObjectionCode.HOLES.objection(count=gone)


def about_place(
    candidate: ListCandidate,
    identity: PageIdentity,
    known_items: KnownItems,
    size: int,
    rival: ListCandidate | None,
    is_portal: bool,
) -> Objection | None:
    """Whether the list is what its page is about.

    `size` counts its rows, and `rival` is the page's main list if that has no known item. `is_portal` says that the
    page has other dated lists too, so that a heading such as "Latest" may always have been this one's.
    """
    usual = known_items.usual or 0
    is_short = size < usual * _SHORT
    margin = candidate.place.margin
    was_there = margin and any(margin in str(known_items.row.get(name) or "") for name in DRAFTED)
    if margin and not was_there and (is_short or not candidate.is_misnamed or candidate.place.by_tag):
        return ObjectionCode.MARGIN.objection(margin=margin[:40])
    if rival and _outweighs(rival, candidate) and (not usual or abs(rival.count - usual) <= abs(size - usual)):
        return ObjectionCode.RIVAL.objection()
    if identity.is_elsewhere and identity.is_renamed and names_a_selection(identity.frame.words, identity.old_name):
        return ObjectionCode.SELECTION.objection()
    position = ListPosition(candidate, identity) if candidate.rows else None
    if position and position.is_paged:
        return None
    is_minor = _is_beside_the_point(candidate, rival)
    if size < usual * _VERY_SHORT or (is_short and (is_minor or identity.is_elsewhere or identity.is_renamed)):
        return ObjectionCode.SHORT.objection(count=size, usual=round(usual))
    is_vouched_for = identity.is_named_as_in_the_menu and not identity.is_renamed
    if is_minor and identity.is_elsewhere and not is_vouched_for:
        return ObjectionCode.APART.objection()
    return _as_a_side_list(position, identity, is_short, is_portal) if position else None


def _as_a_side_list(
    position: ListPosition, identity: PageIdentity, is_short: bool, is_portal: bool
) -> Objection | None:
    """For a list that has no pager. It may be of the usual size and order, and still be a box beside a message."""
    if identity.asks_password:
        return ObjectionCode.LOGIN_FORM.objection()
    if name := identity.contradicted_name():
        return ObjectionCode.MISNAMED_PAGE.objection(name=name)
    heading = position.heading
    if position.has_link_to_more and (is_short or (heading and (identity.is_elsewhere or identity.is_renamed))):
        return ObjectionCode.TEASER.objection()
    if heading and _is_box_heading(heading, position, identity, is_short, is_portal):
        return ObjectionCode.SIDE_LIST.objection(heading=heading)
    is_in_doubt = position.is_beside_a_text or not identity.is_named_as_in_the_menu
    if identity.is_renamed and position.is_apart and is_in_doubt:
        return ObjectionCode.APART.objection()
    return None


def _is_box_heading(
    heading: str, position: ListPosition, identity: PageIdentity, is_short: bool, is_portal: bool
) -> bool:
    if identity.is_renamed:
        return identity.heading is not None or identity.is_elsewhere or position.has_foreign_heading
    is_a_selection = names_a_selection(heading, identity.old_name) and (position.is_apart or not is_portal)
    return position.has_foreign_heading and (is_short or position.is_beside_a_text or is_a_selection)


def _outweighs(rival: ListCandidate, candidate: ListCandidate) -> bool:
    is_larger = rival.text_share > _RIVAL_TEXT * candidate.text_share
    return is_larger and rival.score > _RIVAL_SCORE * candidate.score and rival.dated > 0.5


def _is_beside_the_point(candidate: ListCandidate, rival: ListCandidate | None) -> bool:
    """Whether something else is what the page is about: a better list, or more text."""
    if rival and rival.score > candidate.score:
        return True
    return bool(candidate.rows) and (candidate.text_share < _SMALL_TEXT_SHARE or candidate.is_headed_as_an_aside)
