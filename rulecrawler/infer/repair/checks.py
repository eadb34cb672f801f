"""When a draft counts as proved. A wrong repair is worse than none, so each test here can only say no."""

from collections.abc import Iterator

from rulecrawler.infer.ranking.candidate import Listing
from rulecrawler.infer.repair.evidence import Evidence, Past
from rulecrawler.infer.repair.page_identity import PageIdentity, Standing, names_a_selection
from rulecrawler.infer.repair.result import Ground, Objection
from rulecrawler.rules.columns import DRAFTED

NOT_THE_MAIN_LIST = frozenset(
    {Ground.MARGIN, Ground.RIVAL, Ground.SIDE_LIST, Ground.TEASER, Ground.APART, Ground.SHORT}
)
TOO_FEW_KNOWN = frozenset({Ground.NOTHING_KNOWN, Ground.ONE_KNOWN, Ground.FEW_TITLES})
ONLY_A_PART = TOO_FEW_KNOWN | {Ground.SHORT, Ground.HOLES, Ground.ROWS_LOST}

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


def about_items(evidence: Evidence, past: Past, is_elsewhere: bool) -> Iterator[Objection]:
    """Whether these are the list's items, in its order and with no others. Another page must match more closely."""
    known = evidence.recognised
    if not known and not evidence.differing:
        yield Ground.NOTHING_KNOWN.objection()
    elif evidence.differing > known * _MOST_DIFFERING:
        yield Ground.DIFFERING.objection(count=evidence.differing)
    elif known < min(_LEAST_KNOWN, len(past.items)):
        yield Ground.ONE_KNOWN.objection()
    elif known == evidence.by_title and known < _LEAST_BY_TITLE:
        yield Ground.FEW_TITLES.objection(count=known)
    allows_strangers = not is_elsewhere and not past.left_out
    if evidence.among_known > (max(1, known * _MOST_AMONG_KNOWN) if allows_strangers else 0):
        yield Ground.AMONG_KNOWN.objection(count=evidence.among_known)
    if evidence.displaced > known * _MOST_DISPLACED:
        yield Ground.OUT_OF_ORDER.objection()
    gone = evidence.holes + (evidence.gone_from_top if is_elsewhere else 0)
    if gone > max(1, known * _MOST_GONE):
        yield Ground.HOLES.objection(count=gone)


def about_place(
    listing: Listing, identity: PageIdentity, past: Past, size: int, rival: Listing | None, is_portal: bool
) -> Objection | None:
    """Whether the list is what its page is about.

    `size` counts its rows, and `rival` is the page's main list if that has no known item. `is_portal` says that the
    page has other dated lists too, so that a heading such as "Latest" may always have been this one's.
    """
    usual = past.usual or 0
    is_short = size < usual * _SHORT
    margin = listing.place.margin
    was_there = margin and any(margin in str(past.row.get(name) or "") for name in DRAFTED)
    if margin and not was_there and (is_short or not listing.is_misnamed or listing.place.by_tag):
        return Ground.MARGIN.objection(margin=margin[:40])
    if rival and _outweighs(rival, listing) and (not usual or abs(rival.count - usual) <= abs(size - usual)):
        return Ground.RIVAL.objection()
    if identity.is_elsewhere and identity.is_renamed and names_a_selection(identity.frame.words, identity.old_name):
        return Ground.SELECTION.objection()
    standing = Standing(listing, identity) if listing.rows else None
    if standing and standing.is_paged:
        return None
    is_minor = _is_beside_the_point(listing, rival)
    if size < usual * _VERY_SHORT or (is_short and (is_minor or identity.is_elsewhere or identity.is_renamed)):
        return Ground.SHORT.objection(count=size, usual=round(usual))
    is_vouched_for = identity.is_named_as_in_the_menu and not identity.is_renamed
    if is_minor and identity.is_elsewhere and not is_vouched_for:
        return Ground.APART.objection()
    return _as_a_side_list(standing, identity, is_short, is_portal) if standing else None


def _as_a_side_list(standing: Standing, identity: PageIdentity, is_short: bool, is_portal: bool) -> Objection | None:
    """For a list that has no pager. It may be of the usual size and order, and still be a box beside a message."""
    if identity.asks_password:
        return Ground.LOGIN_FORM.objection()
    if name := identity.contradicted_name():
        return Ground.MISNAMED_PAGE.objection(name=name)
    heading = standing.heading
    if standing.has_link_to_more and (is_short or (heading and (identity.is_elsewhere or identity.is_renamed))):
        return Ground.TEASER.objection()
    if heading and _is_box_heading(heading, standing, identity, is_short, is_portal):
        return Ground.SIDE_LIST.objection(heading=heading)
    is_in_doubt = standing.is_beside_a_text or not identity.is_named_as_in_the_menu
    if identity.is_renamed and standing.is_apart and is_in_doubt:
        return Ground.APART.objection()
    return None


def _is_box_heading(heading: str, standing: Standing, identity: PageIdentity, is_short: bool, is_portal: bool) -> bool:
    if identity.is_renamed:
        return identity.heading is not None or identity.is_elsewhere or standing.has_foreign_heading
    is_a_selection = names_a_selection(heading, identity.old_name) and (standing.is_apart or not is_portal)
    return standing.has_foreign_heading and (is_short or standing.is_beside_a_text or is_a_selection)


def _outweighs(rival: Listing, listing: Listing) -> bool:
    is_larger = rival.text_share > _RIVAL_TEXT * listing.text_share
    return is_larger and rival.score > _RIVAL_SCORE * listing.score and rival.dated > 0.5


def _is_beside_the_point(listing: Listing, rival: Listing | None) -> bool:
    """Whether something else is what the page is about: a better list, or more text."""
    if rival and rival.score > listing.score:
        return True
    return bool(listing.rows) and (listing.text_share < _SMALL_TEXT_SHARE or listing.is_headed_as_an_aside)
