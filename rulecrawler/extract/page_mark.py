"""Whether a page on which a rule has failed is still the same page."""

import re

from rulecrawler.core.page import Page
from rulecrawler.core.urls.identity import digest
from rulecrawler.extract.rows.unmatched import ANCHOR

_TAG_AND_CLASS = re.compile(r"""<(\w{1,20})(?:\s[^<>]{0,300}?\bclass\s*=\s*["']?([^"'<>]{0,100}))?""")
_BYTES_LOOKED_AT = 500_000
_FIRST_ERROR_STATUS = 400


def page_mark(page: Page) -> str:
    """It changes with the page's markup and its links' words, but not with a counter, a clock or a token."""
    if page.status >= _FIRST_ERROR_STATUS:
        return str(page.status)
    source = page.body[:_BYTES_LOOKED_AT].decode("latin-1")  # it is only compared
    markup = sorted(set(_TAG_AND_CLASS.findall(source)))
    if not markup:
        return digest(re.sub(r"\d+", "", source))
    return digest(repr((markup, [words for _, words in ANCHOR.findall(source)])))
