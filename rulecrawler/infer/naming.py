"""The names of a site and of the section that a list is, as the page gives them."""

import re

from rulecrawler.core.text import clean
from rulecrawler.core.urls import host_of
from rulecrawler.extract.trees import text_of
from rulecrawler.infer.listing import Listing
from rulecrawler.infer.steps import HEADINGS

_SEPARATOR = re.compile(
    r"\s+[-–—:·•»«>/]+\s+|\s*(?:[|｜_]|::|--+|——)\s*|(?<=[^\x00-\u2e7f])[-－>]|[-－>](?=[^\x00-\u2e7f])"
)
_SAYS_NOTHING = re.compile(r"(?i)home(?: ?page)?|index|untitled.*|page \d+.*|首页|无标题.*|第\d+页|\W*")
_COPYRIGHT = re.compile(r"(?i)(?=([^<>]{0,60}(?:©|&copy;|copyright|版权所有)[^<>]{0,120}))(?<=>)")
_LONGEST = 80


def names(listing: Listing) -> tuple[str, str | None]:
    """`app_name` and `info_area`."""
    survey, outline = listing.survey, listing.survey.outline
    tree = outline.root if survey.xml is None else survey.xml
    title = next(map(text_of, tree.xpath("head/title | channel/title | /feed/title")), "")
    parts = [part for part in map(clean, _SEPARATOR.split(title)) if not _SAYS_NOTHING.fullmatch(part)]
    declared = outline.select('meta[property="og:site_name"], meta[name="application-name"], meta[name="SiteName"]')
    heading = _heading(listing)
    site = next(filter(None, (clean(meta.get("content", "")) for meta in declared)), None)
    if not site:
        others = [part for part in parts if part != heading]
        site = max(reversed(others), key=lambda part: _as_site(part, listing), default=None)
    site = site or host_of(survey.page.url).removeprefix("www.")
    sections = [part for part in parts if part not in site and site not in part]
    section = heading if heading != site and (heading in sections or not sections) else next(iter(sections), None)
    return site[:_LONGEST], section[:_LONGEST] if section else None


def _as_site(name: str, listing: Listing) -> int:
    """A site's name is on its logo and in its copyright line; a section's is in the menu."""
    survey, outline = listing.survey, listing.survey.outline
    is_on_logo = any(name in image.get("alt") for image in outline.select("a img[alt]")[:3])
    is_owner = any(name in notice for notice in _COPYRIGHT.findall(survey.page.text[-30_000:]))
    links = (a.get("href") for a in outline.select("a[href]")[:500] if outline.text(a) == name)
    return is_on_logo + is_owner - any(survey.resolve(link).count("/") > 3 or "?" in link for link in links)


def _heading(listing: Listing) -> str | None:
    """The last heading before the list, if it is near."""
    if not listing.rows:
        return None
    outline, start = listing.survey.outline, listing.survey.outline.order[listing.rows[0]]
    for element in reversed(outline.elements[max(0, start - 150) : start]):
        if element.tag in HEADINGS and element not in outline.dated and not listing.survey.places.of(element).margin:
            text = outline.text(element)
            if len(text) <= 50 and not _SAYS_NOTHING.fullmatch(text):
                return re.sub(r"^[^\w\"'«“(\[【]+", "", text)
    return None
