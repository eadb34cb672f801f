"""When a draft counts as proved. A wrong repair is worse than none, so each test here can only say no."""

import re
from collections.abc import Iterator

from rulecrawler.core.safe import counted, one_line
from rulecrawler.extract.trees import text_of
from rulecrawler.infer.listing import Listing
from rulecrawler.infer.memory import Evidence
from rulecrawler.infer.survey import Survey

LEAST_KNOWN = 2

_STANDS_IN = re.compile(
    r"(?i)(?:under|for|scheduled|undergoing|site|system) maintenance|maintenance mode|^maintenance$|be (?:right )?back"
    r"|temporarily (?:unavailable|offline|down|closed)|service unavailable|page not found"
    r"|^(?:error )?(?:40[134]|50\d)\b"
    r"|access denied|^(?:please )?(?:log|sign) ?[io]n\b|login required|wartungs(?:arbeiten|modus)|^anmeld|^connexion$"
    r"|en maintenance|en mantenimiento|em manutenção|iniciar sesión|технические работы|^вход|^авторизация"
    r"|维护中|維護中|系统维护|网站维护|正在维护|^(?:用户|请|请先)?登录$|身份认证|页面不存在"
    r"|メンテナンス中|^ログイン|점검 ?중|^로그인"
)


def stand_in(survey: Survey) -> str | None:
    """The heading by which a maintenance, error or login page gives itself away."""
    for heading in survey.outline.select("head > title, h1")[:4]:
        if not survey.outline.links[heading] and _STANDS_IN.search(text := text_of(heading)):
            return f"the page is headed '{one_line(text, 80)}', so it is not the list's own page"
    return None


def objections(
    listing: Listing, evidence: Evidence, known: int, usual: float | None, rival: Listing | None, old_source: str
) -> Iterator[str]:
    """`usual` is the number of items that the page used to give, and `rival` the best list without known items."""
    if not evidence.recognised and not evidence.differing:
        yield "no item that the rule has read before is in this list"
    elif evidence.differing > evidence.recognised / 9:
        yield f"{counted(evidence.differing, 'known item')} would be read with another title, link or date"
    elif evidence.recognised < min(LEAST_KNOWN, known):
        yield "only one known item is in this list, which could be chance"
    if evidence.among_known > max(1, evidence.recognised / 4):
        yield f"{counted(evidence.among_known, 'item')} that the rule never read would come from among the known ones"
    is_short = bool(usual and evidence.total < usual * 0.75)
    margin = listing.place.margin
    if margin and margin not in old_source and (is_short or not listing.is_misnamed or listing.place.by_tag):
        yield f"the list stands in a menu, sidebar or footer ({one_line(margin, 40)})"
    elif usual and is_short and (evidence.total < usual / 2 or _is_beside_the_point(listing, rival)):
        yield f"the list has {counted(evidence.total, 'item')} where {usual:.0f} are usual, so it may be a sidebar"
    elif (
        rival and _outweighs(rival, listing) and (not usual or abs(rival.count - usual) <= abs(evidence.total - usual))
    ):
        yield "the page's main list has no known item, and this one may be a sidebar"


def _outweighs(rival: Listing, listing: Listing) -> bool:
    return rival.score > listing.score * 1.3 and rival.dated > 0.5 and rival.text_share > 2 * listing.text_share


def _is_beside_the_point(listing: Listing, rival: Listing | None) -> bool:
    """Whether something else is what the page is about: a better list, a login form, or more text."""
    outline = listing.survey.outline
    return bool(
        (rival and rival.score > listing.score)
        or outline.select("input[type=password]")
        or (listing.rows and (listing.text_share < 0.2 or listing.is_headed_as_an_aside))
    )
