"""A click for the browser to carry out. It is worked out on the HTML, so a selector means what it always does."""

import re
from typing import NamedTuple

from lxml import etree

from rulecrawler.core.budget import Budget
from rulecrawler.core.page import Page
from rulecrawler.expressions.selectors import Selector
from rulecrawler.extract.navigation.clicks import click, control_at, first_match, is_switched_off
from rulecrawler.extract.navigation.forms import CannotClick, Target, fields_of, fill_in, form_of, is_called, values_of
from rulecrawler.extract.parse.trees import Element, is_xml
from rulecrawler.rules.request.steps import Fill

_BLANK = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufeff]")  # as in fetch/scripts.py


class Whereabouts(NamedTuple):
    """Finds an element again in the live page, whose tree may differ from the one that its HTML gives."""

    tag: str
    text: str
    number: int  # among the elements with that tag and text, from 0


class Gesture(NamedTuple):
    control: Whereabouts
    fields: list[tuple[Whereabouts, list[str]]]  # with the values that each is to hold first
    is_switched_off: bool


def gesture(selector: Selector, page: Page, fill: Fill, budget: Budget) -> Gesture | Target | str:
    """What to do in the page; or the request, if the selector gives an address; or else why nothing can be done."""
    found = first_match(selector, page, budget)
    if not etree.iselement(found) or is_xml(page.text) or found.tag in ("iframe", "frame"):
        return click(selector, page, fill, budget)
    control = control_at(found)
    form = control if control.tag == "form" else form_of(control)
    fields = list(control.getroottree().iter("input", "select", "textarea")) if form is None else fields_of(form)
    try:
        fill_in(fields, fill)
    except CannotClick as error:
        return str(error)
    changed = [field for field in fields if any(is_called(field, name) for name in fill)]
    settings = [(_whereabouts(field), values_of(field)) for field in changed]
    return Gesture(_whereabouts(control), settings, is_switched_off(control))


def _whereabouts(element: Element) -> Whereabouts:
    text = _text_of(element)
    alike = [other for other in element.getroottree().iter(element.tag) if _text_of(other) == text]
    return Whereabouts(element.tag, text, alike.index(element))


def _text_of(element: Element) -> str:
    return _BLANK.sub("", "".join(element.itertext()))
