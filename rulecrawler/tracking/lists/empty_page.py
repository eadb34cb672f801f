"""Why a page has no rows: the list is empty, the site is redesigned, or this is some other page."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from rulecrawler.core.causes import Cause
from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.page import Page
from rulecrawler.core.text.clean import clean, text_of_html
from rulecrawler.core.text.display import one_line
from rulecrawler.core.urls.parts import join
from rulecrawler.core.urls.patterns import is_sent_home, link_shape
from rulecrawler.extract.page_kind import ASKS_TO_LOG_IN, PageSignature, count_links, signature_of
from rulecrawler.extract.results import Extraction
from rulecrawler.extract.rows.unmatched import ANCHOR
from rulecrawler.tracking.lists.snapshot import ListSnapshot, title_digest

_SHAPES_KEPT = 5
_SIGN_ON = re.compile(r"(?i)\b(?:sso|cas|saml2?|oauth2?|authserver|idp|log-?in|sign-?in)\b")
_NOT_FOUND = re.compile(r"(?i)\b404\b|page (?:was |could )?not (?:be )?found|(?:页面|栏目)(?:不存在|未找到)")
_SHORT_PAGE = 50_000  # characters
_FEW_LINKS = 10  # a page with more, and a password field, only has a login box
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.){4,2000}+"')


class NotTheList(RunFailure):
    """`may_pass`: it looks like a page that is shown only for a while."""

    def __init__(self, status: Status, message: str, cause: Cause, may_pass: bool) -> None:
        super().__init__(status, message, cause)
        self.may_pass = may_pass


def explained(failure: RunFailure, page: Page, snapshot: ListSnapshot) -> RunFailure:
    """For a first page that gave no rows."""
    cause = _other_page(page, snapshot) or Cause.REDESIGNED
    frame, is_bare = signature_of(page), count_links(page) <= snapshot.links / 2
    if cause == Cause.OTHER_PAGE and not frame.is_error_page and (not is_bare or _notices_shown(page, snapshot)):
        cause = Cause.REDESIGNED  # and renamed
    message = f"{failure}; it led to {one_line(page.url, 200)}" if page.hops else str(failure)
    return NotTheList(failure.status, message, cause, may_pass=cause == Cause.OTHER_PAGE)


def is_believable(page: Page, snapshot: ListSnapshot) -> bool:
    """Whether a first page with no rows is the list's own, and shows no notices that the rule fails to read."""
    return not _other_page(page, snapshot) and _notices_shown(page, snapshot) <= snapshot.strays


def is_own_page(page: Page, first: PageSignature) -> bool:
    """For a later page with no rows."""
    return signature_of(page).is_like(first)


def surroundings(page: Page, found: Extraction, snapshot: ListSnapshot) -> tuple[list[str], int]:
    """The shapes of the items' links, and how many such links stand outside the list, as in a sidebar."""
    shapes = list(dict.fromkeys([*(link_shape(row.url) for row in found.rows), *snapshot.shapes]))[:_SHAPES_KEPT]
    if not found.rows:
        return shapes, snapshot.strays
    shown = [url for url, _ in _links(page) if link_shape(url) in shapes]
    return shapes, max(0, len(shown) - len(found.rows))


def _other_page(page: Page, snapshot: ListSnapshot) -> Cause | None:
    frame, usual = signature_of(page), snapshot.frame
    is_like = frame.is_like(usual) if usual else not frame.is_error_page
    is_new_login = not usual.asks_password if usual else count_links(page) < _FEW_LINKS or frame.is_error_page
    if frame.asks_password and (is_new_login or not is_like):
        return Cause.LOGIN_PAGE
    if not is_like and count_links(page) < _FEW_LINKS:
        text = text_of_html(page.text[:_SHORT_PAGE])
        if ASKS_TO_LOG_IN.search(text) or (page.hops and _SIGN_ON.search(page.url)):
            return Cause.LOGIN_PAGE
        if _NOT_FOUND.search(text):
            return Cause.GONE
    if page.hops and not frame.is_error_page and (not is_like or is_sent_home(page.hops[0].url, page.url)):
        return Cause.MOVED
    return None if is_like else Cause.OTHER_PAGE


def _notices_shown(page: Page, snapshot: ListSnapshot) -> int:
    """Links that look like the items', and texts that are the titles of known ones."""
    titles = {mark.title for mark in snapshot.seen}
    if page.text.lstrip()[:1] in ("{", "["):
        return sum(title_digest(text) in titles for text in _strings(page.text))
    return sum(link_shape(url) in snapshot.shapes or title_digest(text) in titles for url, text in _links(page))


def _links(page: Page) -> Iterator[tuple[str, str]]:
    for link, text in ANCHOR.findall(page.text):
        yield join(page.url, link.replace("&amp;", "&")) or "", text_of_html(text)


def _strings(source: str) -> Iterator[str]:
    for literal in _JSON_STRING.findall(source):
        with suppress(ValueError):
            yield clean(json.loads(literal))
