"""What steps look for in a page: a value to keep, a thing to wait for, and a form that asks for a password."""

import html
import re

from lxml import etree

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.expressions.patterns import Pattern
from rulecrawler.expressions.selectors import Selector, scalar_text
from rulecrawler.extract.navigation.clicks import first_match
from rulecrawler.extract.navigation.forms import values_of
from rulecrawler.extract.parse.trees import Element, parse_html

_INPUT = re.compile(r"<input\s[^<>]*>", re.I)
_IS_PASSWORD = re.compile(r"""\stype\s*=\s*["']?password""", re.I)
_NAME = re.compile(r"""\s(?:name|id)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.I)
_LOG_OUT = re.compile(r"""(?i)(?:href|action)\s*=\s*["']?[^"'\s<>]{0,200}(?:log|sign)[-_]?(?:out|off)""")
_CLOSED = (
    'dialog:not([open]), [hidden], [aria-hidden="true"], [style*="display:none"], [style*="display: none"], .modal'
)
_REFERENCE = re.compile(r"&#?\w+;")
UNSEEN = "data-unseen"  # the browser marks a password field that is not shown


def value_to_keep(selector: Selector | None, pattern: Pattern | None, page: Page, budget: Budget) -> str:
    """The first match, or the first group of a regex that has one. It is empty if the page has none."""
    text = page.text
    if selector:
        found = first_match(selector, page, budget)
        text = _value_of(found) if etree.iselement(found) else scalar_text(found)
    if pattern:
        matches = pattern.matches(text, budget, 1)
        text = (matches[0][1 if pattern.groups else 0] or "") if matches else ""
    if not selector and not page.is_plain_text:
        text = _REFERENCE.sub(lambda reference: html.unescape(reference[0]), text)
    return text.strip()


def _value_of(element: Element) -> str:
    if element.tag in ("input", "select"):
        return next(iter(values_of(element)), element.get("value", ""))
    return element.get("content", "") if element.tag == "meta" else "".join(element.itertext())


def has_match(selector: Selector, page: Page, budget: Budget) -> bool:
    return first_match(selector, page, budget) is not None


def password_fields(page: Page) -> set[str]:
    """The names and ids of the fields in which the page asks for a password."""
    tags = (tag for tag in _INPUT.findall(page.text) if _IS_PASSWORD.search(tag) and UNSEEN not in tag)
    return {html.unescape("".join(name)) for tag in tags for name in _NAME.findall(tag)}


def seems_logged_in(page: Page) -> bool:
    """For a page that has a password field: it offers to log out, or keeps that field in a closed dialog."""
    if _LOG_OUT.search(page.text):
        return True
    fields = parse_html(page.text, Budget()).css('input[type="password" i]')
    closed = {field.mem_id for field in fields[0].parser.css(f":is({_CLOSED}) input")} if fields else set()
    return all(field.mem_id in closed for field in fields)
