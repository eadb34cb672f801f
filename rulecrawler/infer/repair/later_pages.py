"""Whether the pages that a pager leads to go on with the same list."""

from collections.abc import Sequence
from typing import NamedTuple

from rulecrawler.core.item import Item
from rulecrawler.core.page import Page
from rulecrawler.core.urls.patterns import is_further_page
from rulecrawler.extract.page_kind import PageSignature, signature_of
from rulecrawler.extract.results import Extraction
from rulecrawler.infer.repair.evidence import RowIndex


class PageRead(NamedTuple):
    url: str
    frame: PageSignature
    items: list[Item]

    @classmethod
    def of(cls, page: Page, found: Extraction) -> "PageRead":
        return cls(page.url, signature_of(page), [*found.items, *found.filtered])


def continues(pages: Sequence[PageRead], index: RowIndex) -> bool:
    """The last page must have rows of its own. Known items among them prove it, or else its name and address do."""
    first, last = pages[0], pages[-1]
    earlier = {item.identity for page in pages[:-1] for item in page.items}
    further = [item for item in last.items if item.identity not in earlier]
    if len(pages) < 2 or not further:
        return False
    if any(map(index.known_as, further)):
        return True
    is_numbered = last.url == first.url or is_further_page(last.url, first.url)
    return is_numbered and last.frame.is_like(first.frame)
