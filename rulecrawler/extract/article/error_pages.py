"""Recognises the login, challenge and error pages that a site gives, with status 200, in place of a notice."""

import re

from rulecrawler.core.page import Page
from rulecrawler.core.text.titles import folded
from rulecrawler.core.urls.patterns import is_document, is_sent_home
from rulecrawler.extract.page_kind import ASKS_TO_LOG_IN, count_links, signature_of

_BRIEF = 300  # characters
_FEW_LINKS = 15
_START_OF_TITLE = 15  # characters, which a list may have cut short
_EXCUSE = re.compile(
    r"(?i)try again (?:later|in|shortly)|(?:enable|turn on) (?:javascript|cookies)|checking your browser"
    r"|(?:verify|confirm) (?:that )?you are (?:a )?human|session (?:has )?(?:expired|timed out)"
    r"|an error (?:has )?occurred"
    r"|(?:down for|under) maintenance|请稍[后候]再?[试重访]|[没无]有?权限?访问|输入验证码|人机验证"
    rf"|{ASKS_TO_LOG_IN.pattern.removeprefix('(?i)')}"
)


def error_page_kind(page: Page, text: str, title: str, lines: list[str]) -> str | None:
    """What the page is, if it is no notice. `text` is its body, and `title` the item's.

    A page that shows the item's title is the notice, even if that is about maintenance or logging in.
    """
    signature, is_brief = signature_of(page), len(text) < _BRIEF
    start = folded(title).rstrip(".…")[:_START_OF_TITLE]
    is_bare = bool(page.hops) or count_links(page) < _FEW_LINKS
    if start and any(start in folded(line) for line in lines):
        return "a login page" if signature.asks_password and is_brief and _EXCUSE.search(text) else None
    if signature.asks_password and (signature.is_error_page or (is_brief and is_bare)):
        return "a login page"
    if page.hops and is_sent_home(page.hops[0].url, page.url):
        return "its home page"
    is_excuse = is_brief and (_EXCUSE.search(text) or is_document(page.url))
    return "an error or challenge page" if is_excuse or (signature.is_error_page and len(text) < 5 * _BRIEF) else None
