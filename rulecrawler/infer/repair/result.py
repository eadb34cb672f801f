"""A proposed repair: its changes, the items that it reads, and the objections to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from rulecrawler.core.causes import RepairKind
from rulecrawler.core.i18n import translations
from rulecrawler.core.item import Item
from rulecrawler.infer.repair.evidence import Evidence


class ObjectionCode(Enum):
    """Each value is the message in English, which locales/zh/upkeep.po translates."""

    # The page is not the list's own.
    STAND_IN = "the page is headed '{heading}', so it is not the list's own page"
    HOME_PAGE = "the address leads to the site's home page, which has only a teaser of any list"
    MISNAMED_PAGE = "the site's menu calls this address '{name}', but the page is something else"
    LOGIN_FORM = "the page asks for a password, so its list may be only a side list"
    SEARCH_RESULTS = "the page shows the results of a search"
    SELECTION = "the page is named as a selection, such as the latest or the most read"
    # The list's place on the page.
    APART = "the page is about something else, so its list may be a side list"
    MARGIN = "the list stands in a menu, sidebar or footer ({margin})"
    SIDE_LIST = "the list stands under a heading of its own ('{heading}'), so it may be a side list"
    TEASER = "the list comes with a link to more, so it may be a teaser"
    RIVAL = "the page's main list has no known item, and this one may be a sidebar"
    NEWER_ROWS = "the page has newer notices outside this list, such as '{title}', so the list may be an archive"
    ARCHIVE = "the list has nothing new, and its page is named as an archive"
    # Its items.
    NOTHING_KNOWN = "no item that the rule has read before is in this list"
    ONE_KNOWN = "only one known item is in this list, which could be chance"
    FEW_TITLES = "only {count} titles are known, with no link or date to confirm them"
    DIFFERING = "{count} of the known items would be read with another title, link or date"
    AMONG_KNOWN = "items that the rule never read would come from among the known ones ({count})"
    LEFT_OUT = "it would read rows that the rule leaves out on purpose"
    OTHER_LIST = "the rows that it would add may be those of another list"
    SHORT = "the list's size is {count} where {usual} is usual, so it may be a sidebar"
    OUT_OF_ORDER = "the known items stand in another order, as in a list of the most read"
    HOLES = "{count} of the items that the rule last read are missing, so it may be a selection"
    STRAYS = "no selector was found that takes the list's rows and nothing else"
    OTHER_ITEMS = "the new address gives other items than the redirect does"
    # There is no draft.
    DATES_LOST = "{count} of {rows} rows have no date, and none was found for them"
    ROWS_LOST = "the rule passes over {count} of the list's rows, and no way was found to read them all"
    FIELDS_LOST = "no way was found to read these fields: {names}"
    NO_PAGER = "the rule has not reached all of the list, and no way to a further page was found"
    NOT_FOUND = "the list was not found on the {count} pages of the site that were read"
    AMBIGUOUS = "several pages of the site show the known items, and none has the list's name"
    NO_PAGE = "the page could not be had: {message}"
    FAILURE = "{message}"
    # The draft is not to be saved.
    CLICKS = "each crawl would accept the site's terms or submit its form, which is for a person to decide"
    UNDONE = "this repair was made before, and undone"
    EDITED = "the rule was edited or deleted meanwhile; see: rulecrawler history {rule_id}"

    def objection(self, **facts: object) -> "Objection":
        return Objection(self, facts)


class Objection(NamedTuple):
    code: ObjectionCode
    facts: Mapping[str, object]

    def words(self, language: str = "en") -> str:
        return translations(language, "upkeep").gettext(self.code.value).format(**self.facts)

    def __str__(self) -> str:
        return self.words()


@dataclass
class Repair:
    changes: dict[str, Any] = field(default_factory=dict)  # columns of `rules`; empty if there is no proposal
    items: list[Item] = field(default_factory=list)
    evidence: Evidence | None = None
    objections: list[Objection] = field(default_factory=list)  # why it is not proved, or why there is no proposal
    is_needed: bool = True
    remedy: RepairKind = RepairKind.EXPRESSIONS
    lost_fields: list[str] = field(default_factory=list)  # extra fields that could not be carried over
    paging: dict[str, Any] = field(default_factory=dict)  # the further changes that would lead to a second page
    is_paged: bool = False  # a pager follows the list
    has_link_to_more: bool = False
    reservations: list[Objection] = field(default_factory=list)  # against a sound reading of another address

    @property
    def is_proved(self) -> bool:
        return bool(self.changes) and not self.objections

    @property
    def codes(self) -> set[ObjectionCode]:
        return {objection.code for objection in self.objections}

    @property
    def recognised(self) -> int:
        """How many known items it reads as they were read before."""
        return self.evidence.recognised if self.evidence else 0
