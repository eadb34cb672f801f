"""The names of a site and of the section that a list is, as the page gives them."""

import re
from collections.abc import Iterator

from rulecrawler.core.text.clean import clean, text_of_html
from rulecrawler.core.urls.parts import host_of
from rulecrawler.extract.parse.trees import text_of
from rulecrawler.infer.fields.title import letters
from rulecrawler.infer.page.outline import title_parts
from rulecrawler.infer.page.selector_parts import HEADINGS
from rulecrawler.infer.ranking.candidate import ListCandidate
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.tables.analysis import PageAnalysis

_SAYS_NOTHING = re.compile(
    r"(?i)home(?: ?page)?|index|untitled.*|page \d+.*|首页|无标题.*|第\d+页"
    r"|(?:site )?(?:logo|banner)\W*\d*|.*\.(?:gif|jpg|png|svg)|\W*"
)
_DECLARED = 'meta[property="og:site_name"], meta[name="application-name"], meta[name="SiteName" i]'
_COPYRIGHT_SIGN = re.compile(r"(?i)©|&copy;|copyright|版权所有")
_AROUND_THE_OWNER = re.compile(r"(?i)©|\(c\)|copyright|版权所有|all rights? reserved|\b\d{4}\b(?:\s*[-–]\s*\d{4})?")
_AFTER_THE_OWNER = re.compile(r"[|｜，。；]|[.,;] |(?<=[^\x00-\u2e7f])\s")
_AROUND_A_LOGOS_NAME = re.compile(r"(?i)^logo (?:of|for) |\W*(?:logo|home ?page|home|首页)$")
_LONGEST, _LONGEST_HEADING = 80, 50  # characters
_LEAST_LETTERS = 9  # a logo with fewer says "Home" in some language, or an acronym
_FOOTER = 30_000  # characters at the page's end
_LOGOS, _LINKS, _HEADING_WITHIN = 3, 500, 150  # elements


def names(candidate: ListCandidate) -> tuple[str, str | None]:
    """`app_name` and `info_area`."""
    analysis = candidate.analysis
    parts, heading = _title_parts(analysis), _heading(candidate)
    site = site_name(analysis, heading)
    sections = [part for part in parts if part not in site and site not in part]
    is_heading_best = heading != site and (heading in sections or not sections or _is_a_side_box(candidate, sections))
    section = heading if is_heading_best else next(iter(sections), None)
    return site, section[:_LONGEST] if section else None


def _is_a_side_box(candidate: ListCandidate, sections: list[str]) -> bool:
    """Whether the page is headed with its section's name, and this list is a small one under a heading of its own."""
    outline = candidate.analysis.outline
    is_headed = any(outline.text(h1) in sections for h1 in outline.select("h1"))
    return is_headed and candidate.text_share < thresholds.MOSTLY and not candidate.is_under_page_heading


def site_name(analysis: PageAnalysis, heading: str | None = None) -> str:
    """A `<title>` that is only the section's name would give many sites one name, so it comes after the logo."""
    declared = [clean(meta.get("content", "")) for meta in analysis.outline.select(_DECLARED)]
    logos, owners = list(_logos(analysis)), list(_owners(analysis))
    outline, parts = analysis.outline, _title_parts(analysis)
    h1s = outline.select("h1")

    def merit(part: str) -> int:
        is_named = any(part in name for name in logos) + any(part in name for name in owners)
        is_in_h1 = len(parts) > 1 and any(outline.text(h1) == part and not outline.links[h1] for h1 in h1s)
        return 2 * is_named - _signs_of_a_section(part, analysis) - (part == heading or is_in_h1)

    titled = max(reversed(parts), key=merit, default="")
    agreed = [logo for logo in logos if any(logo in owner or owner in logo for owner in owners)]
    if len(parts) > 1 or merit(titled) > 0:
        names = [*declared, titled, *logos, *owners]
    elif merit(titled) == 0:
        names = [*declared, *(logo for logo in agreed if logo not in titled), titled, *logos, *owners]
    else:
        names = [*declared, *logos, *owners]
    usable = (name for name in names if not _SAYS_NOTHING.fullmatch(name))
    return next(usable, host_of(analysis.page.url).removeprefix("www."))[:_LONGEST]


def _title_parts(analysis: PageAnalysis) -> list[str]:
    tree = analysis.outline.root if analysis.xml is None else analysis.xml
    title = next(map(text_of, tree.xpath("head/title | channel/title | /feed/title")), "")
    return [part for part in title_parts(title) if not _SAYS_NOTHING.fullmatch(part)]


def _signs_of_a_section(name: str, analysis: PageAnalysis) -> int:
    """A section's name is in the menu, and in a heading or the breadcrumbs."""
    outline = analysis.outline
    links = [link.get("href") for link in outline.select("a[href]")[:_LINKS] if outline.text(link) == name]
    is_in_menu = any(not _leads_home(link, analysis) for link in links)
    headings = outline.select("main h1, h2, h3, [class*=crumb] *")[:_LINKS]
    return is_in_menu + any(outline.text(heading) == name and not outline.links[heading] for heading in headings)


def _leads_home(link: str, analysis: PageAnalysis) -> bool:
    url = analysis.resolve(link) or analysis.page.url
    return bool(re.fullmatch(r"[^/]*//[^/]*/(?:(?:index|main|default)\.\w+)?", url))


def _logos(analysis: PageAnalysis) -> Iterator[str]:
    """What the page's first linked pictures, and whatever is called a logo, say."""
    outline = analysis.outline
    for element in outline.select("a img[alt], [class*=logo], [id*=logo]")[:_LOGOS]:
        link = next(element.iterancestors("a"), element)
        is_logo = "logo" in " ".join(element.attrib.values()).lower() or _leads_home(link.get("href", "-"), analysis)
        name = _AROUND_A_LOGOS_NAME.sub("", clean(element.get("alt", "")) or outline.text(element))
        if is_logo and letters(name) >= _LEAST_LETTERS and len(name) <= _LONGEST and not _SAYS_NOTHING.fullmatch(name):
            yield name


def _owners(analysis: PageAnalysis) -> Iterator[str]:
    """Who the copyright lines name."""
    footer = analysis.page.text[-_FOOTER:] if analysis.is_html else ""
    for sign in list(_COPYRIGHT_SIGN.finditer(footer))[-_LOGOS:]:
        start, end = footer.rfind(">", 0, sign.start()) + 1, footer.find("<", sign.end())
        if footer.rfind("<", start, sign.start()) < 0 and end - start < 3 * _LONGEST:  # it is text, and no attribute
            pieces = _AROUND_THE_OWNER.split(text_of_html(footer[start:end]))
            owners = (_AFTER_THE_OWNER.split(piece.strip(" :：,.-–@"))[0] for piece in pieces)
            yield from [owner for owner in owners if len(owner) > 2 and not re.search(r"[{};=\d]", owner)][:1]


def _heading(candidate: ListCandidate) -> str | None:
    """The last heading before the list, if it is near."""
    outline, places = candidate.analysis.outline, candidate.analysis.places
    for element in outline.before(candidate.rows[0], _HEADING_WITHIN) if candidate.rows else ():
        if element.tag in HEADINGS and element not in outline.dated and not places.of(element).margin:
            text = outline.text(element)
            if len(text) <= _LONGEST_HEADING and not _SAYS_NOTHING.fullmatch(text):
                return re.sub(r"^[^\w\"'«“(\[【]+", "", text)
    return None
