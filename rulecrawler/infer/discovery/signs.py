"""Signs that a page, as its server sends it, is not yet what a reader sees."""

import datetime as dt
import re
from itertools import islice

from rulecrawler.core.budget import Budget
from rulecrawler.core.page import Page
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.navigation import controls
from rulecrawler.infer.tables.analysis import Survey

_SCRIPT = re.compile(r"""(?i)<script\b(?![^<>]{0,200}type=["']?(?:application/(?:ld\+)?json|text/template))""")
_TEMPLATE_ROW = "[v-for], [ng-repeat], [x-for], [data-bind*=foreach], [hx-trigger*=load]"
_ASKS_FOR_DATA = re.compile(r"\.(?:ajax|getJSON|get|post|load)\(|\bfetch\(|XMLHttpRequest|\baxios\b")
_HOLDS_ROWS = re.compile(r"(?i)list|result|rows|items|news|notice|table|grid|\b(?:app|root)\b")
_HOLDS_SOMETHING_ELSE = re.compile(r"(?i)search|suggest|complete|comment|share|menu|error|modal|dialog|related")
_LONGEST_PLACEHOLDER = 20  # characters, as in "Loading…"
_FRONT_PAGE = re.compile(r"(?i)[^/]*//[^/]*/(?:(?:index|default|home|main)(?:\.\w+)?/?)?(?:[?#;].*)?")


def has_scripts(page: Page) -> bool:
    return not page.is_plain_text and bool(_SCRIPT.search(page.text))


def is_home_page(url: str) -> bool:
    return bool(_FRONT_PAGE.fullmatch(url))


def awaits_rows(page: Page, now: dt.datetime, budget: Budget) -> bool:
    """Whether the middle of the page has a template for rows, or an empty list that a script is about to fill."""
    survey = Survey(page, now, budget)
    outline = survey.outline
    if any(_is_central(row, survey) for row in outline.select(_TEMPLATE_ROW) if row.tag != "option"):
        return True
    scripts = " ".join(script.text or "" for script in outline.select("script"))
    empty = (box for box in outline.select("ul, ol, tbody, div") if _is_empty(box, survey) and _is_central(box, survey))
    return bool(_ASKS_FOR_DATA.search(scripts)) and any(_is_named_in(scripts, box) for box in empty)


def _is_empty(box: Element, survey: Survey) -> bool:
    is_for_rows = box.tag != "div" or _HOLDS_ROWS.search(controls.names_of(box))
    return bool(is_for_rows) and not survey.outline.links[box] and survey.outline.size[box] <= _LONGEST_PLACEHOLDER


def _is_central(element: Element, survey: Survey) -> bool:
    place, around = survey.places.of(element), (element, *islice(element.iterancestors(), 1))
    is_for_else = any(_HOLDS_SOMETHING_ELSE.search(controls.names_of(part)) for part in around)
    return not (place.margin or place.hidden or is_for_else)


def _is_named_in(scripts: str, box: Element) -> bool:
    parts = (box, box.getparent()) if box.tag == "tbody" else (box,)
    names = [name for part in parts for name in f"{part.get('id', '')} {part.get('class', '')}".split()]
    return any(re.search(rf"""["'#.]{re.escape(name)}["' ]""", scripts) for name in names)
