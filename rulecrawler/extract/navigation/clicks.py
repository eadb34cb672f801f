"""Works out what a click on a control requests, for steps and pagers, with or without a browser."""

import re
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote

from lxml import etree

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.expressions.selectors import Selector
from rulecrawler.extract.navigation.forms import (
    FILLED,
    CannotClick,
    Submission,
    Target,
    fields_of,
    fill_in,
    form_of,
    is_called,
    is_disabled,
    kind_of,
    values_of,
    with_owners,
)
from rulecrawler.extract.navigation.redirects import script_target
from rulecrawler.extract.parse.links import Resolver, base_of
from rulecrawler.extract.parse.trees import Element, is_xml, mirror, parse_html
from rulecrawler.extract.rows.fields import link_of
from rulecrawler.extract.rows.rows import Row
from rulecrawler.rules.request.steps import Fill

_CLICKABLE = ("a", "area", "button", "input")
_QUOTED = r"""\s*\\?["']([^"'\\]*)\\?["']\s*"""
_POSTBACK = re.compile(rf"(__doPostBack|WebForm_PostBackOptions)\({_QUOTED},{_QUOTED}")
_BLANK = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufeff]")  # as in fetch/scripts.py


def whole_tree(page: Page, budget: Budget) -> Element:
    budget.before_heavy_step()
    root = parse_html(with_owners(page.text), budget).root
    assert root is not None
    tree = mirror(root)
    etree.strip_attributes(tree, FILLED)
    return tree


def first_match(selector: Selector, page: Page, budget: Budget) -> Any:
    """The first element, string or JSON value that the selector finds, or None. An element stands in its page."""
    if selector.kind == "json" or is_xml(page.text):
        found = Row(page.text, budget).select(selector)
    else:
        found = selector.in_tree(whole_tree(page, budget), False, budget)
    return found[0] if found else None


def control_at(element: Element) -> Element:
    """What a click on the element reaches: the link or button around it, or the only one inside it."""
    if element.tag in (*_CLICKABLE, "form") or element.get("onclick"):
        return element
    inside = list(element.iter(*_CLICKABLE))
    return next(element.iterancestors(*_CLICKABLE), inside[0] if len(inside) == 1 else element)


def is_switched_off(control: Element) -> bool:
    """Whether it is disabled, or marked so in one of the ways that pagers use."""
    if is_disabled(control):
        return True
    for element in (control, *control.xpath("parent::li")):
        has_class = any(name.lower().endswith("disabled") for name in element.get("class", "").split())
        if has_class or element.get("aria-disabled") == "true":
            return True
    return False


def click(selector: Selector, page: Page, fill: Fill, budget: Budget) -> Target | str:
    """The request that a click on the selector's first match makes, or else why there is none."""
    found = first_match(selector, page, budget)
    if found is None:
        return f"the selector matches nothing ({page.summary})"
    try:
        return _target_of(found, page, fill, budget)
    except CannotClick as error:
        return str(error)


def pager_click(selector: Selector, match: Any, page: Page, budget: Budget) -> Target | None:
    """Where a pager leads whose first match is no plain link. None for a plain link, and at the end of the list."""
    if not etree.iselement(match) or is_xml(page.text) or _is_plain_link(match):
        return None
    script = _script_of(match)
    if match.tag == "a" and not _POSTBACK.search(script) and not script_target(script):
        return None  # most lists end so, and need no tree of the whole page
    found = first_match(selector, page, budget)
    if etree.iselement(found) and not is_switched_off(control_at(found)):
        with suppress(CannotClick):
            return _target_of(found, page, {}, budget)
    return None


def _is_plain_link(element: Element) -> bool:
    link = element.get("href", "").strip().lower()
    return bool(link) and not link.startswith(("#", "javascript:")) and not _POSTBACK.search(_script_of(element))


def _script_of(control: Element) -> str:
    scheme, _, code = control.get("href", "").strip().partition(":")
    in_link = unquote(code) if scheme.lower() == "javascript" else ""
    return control.get("onclick") or control.get("onchange") or in_link


def _target_of(found: Any, page: Page, fill: Fill, budget: Budget) -> Target:
    base = base_of(page.url, page.text, budget)
    if not etree.iselement(found) or is_xml(page.text):
        link = link_of(found, True)
    elif submission := _submission_by(control := control_at(found), fill):
        return submission.target(page.url, base, page.encoding)
    elif _is_plain_link(control):
        link = control.get("href")
    else:
        link = script_target(_script_of(control)) or control.get("src", "")
    if fill:
        raise CannotClick("it submits no form, so there is nothing to fill")
    if url := Resolver(base, page.encoding).resolve(link):
        return Target(url)
    raise CannotClick("it is no http(s) link, postback or submit button; if a script handles it, set render")


def _submission_by(control: Element, fill: Fill) -> Submission | None:
    """None if the control has nothing to do with a form."""
    if control.tag == "form":
        return Submission(control, None, fill)
    submits = control.tag in ("input", "button") and kind_of(control) in ("submit", "image")
    postback = _POSTBACK.search(f"{_script_of(control)} {unquote(control.get('href', ''))}")
    form = form_of(control) if submits or postback else None
    if form is None and postback:
        form = next(iter(control.xpath("//form[.//input[@name = '__VIEWSTATE']]")), None)
    if form is None:
        return None
    if not postback or (submits and postback[1] != "__doPostBack"):  # such a button's script only validates
        return Submission(form, control, fill)
    submission = Submission(form, None, fill)
    submission.set_by_script({"__EVENTTARGET": postback[2], "__EVENTARGUMENT": postback[3]})
    return submission


class ElementPath(NamedTuple):
    """Finds an element again in the live page, whose tree may differ from the one that its HTML gives."""

    tag: str
    text: str
    number: int  # among the elements with that tag and text, from 0


class BrowserClick(NamedTuple):
    control: ElementPath
    fields: list[tuple[ElementPath, list[str]]]  # with the values that each is to hold first
    is_switched_off: bool


def gesture(selector: Selector, page: Page, fill: Fill, budget: Budget) -> BrowserClick | Target | str:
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
    return BrowserClick(_whereabouts(control), settings, is_switched_off(control))


def _whereabouts(element: Element) -> ElementPath:
    text = _text_of(element)
    alike = [other for other in element.getroottree().iter(element.tag) if _text_of(other) == text]
    return ElementPath(element.tag, text, alike.index(element))


def _text_of(element: Element) -> str:
    return _BLANK.sub("", "".join(element.itertext()))
