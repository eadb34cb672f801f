"""The control that turns a list's page, where it is no plain link: a postback, a button, or anything with a script."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.extract.navigation.clicks import control_at, is_switched_off
from rulecrawler.extract.navigation.pager_labels import ARROWS, LOAD_MORE, NEXT_WORDS
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.navigation import controls
from rulecrawler.infer.navigation.pagers import PAGER_NAME, around_rows, is_in_a_pager, marks_of_the_current
from rulecrawler.infer.page.outline import holder_of
from rulecrawler.infer.page.selector_parts import classes
from rulecrawler.infer.tables.analysis import PageAnalysis

MOST_CONTROLS = 2
_LONGEST_LABEL = 30  # characters
_TAGS = ("a", "button", "input", "li", "span", "div", "td", "i", "img")
_NAMED_NEXT = re.compile(r"(?i)\bnext\b|nextpage|\b(?:load|show) ?more\b")
_MORE = re.compile(
    r"(?i)\W*(?:more(?: \w+)?|mehr(?: \w+)?|(?:cargar|ver) m[áa]s|.{0,4}更多.{0,2}|もっと見る|더 ?보기)\W*"
)
_NOT_A_PAGER = re.compile(r"(?i)carousel|slick|swiper|slide|owl|gallery|calendar|picker|month|year|banner|wizard")
_BRACKETS = "[]()| \u00a0"
_IS_A_NUMBER = f'number(translate(normalize-space(), "{_BRACKETS}", "")) > 0'


class Control(NamedTuple):
    selector: str
    needs_script: bool
    is_telling: bool  # it shows by itself that the list has further pages


class Pagers(NamedTuple):
    controls: list[Control]  # the likeliest first
    is_yet_to_be_drawn: bool  # a script is about to put one into an empty box


class _Find(NamedTuple):
    element: Element
    selectors: Iterator[str]
    is_telling: bool = True


def pagers_on(page: Page, titles: Sequence[str], is_rendered: bool, now: dt.datetime, budget: Budget) -> Pagers:
    """`titles` are those of the list. In a rendered page any element may have a listener."""
    analysis = PageAnalysis(page, now, budget)
    first, last = holder_of(titles[0], analysis.outline), holder_of(titles[-1], analysis.outline)
    near = [] if first is None or last is None else around_rows(first, last, analysis)
    usable = [e for e in near if e.tag in _TAGS and _may_turn(e, is_rendered, analysis)]
    found: dict[Element, Control] = {}
    for element, selectors, is_telling in _finds(usable, analysis):
        if control_at(element) not in found and (selector := controls.first_that_finds(element, selectors, analysis)):
            is_link = bool(analysis.resolve(control_at(element).get("href", "")))
            needs_script = controls.needs_script(selector, {}, analysis)
            found[control_at(element)] = Control(selector, needs_script, is_telling and not is_link)
        if len(found) == MOST_CONTROLS:
            break
    return Pagers(list(found.values()), not is_rendered and any(_awaits_a_pager(box, analysis) for box in near))


def _may_turn(element: Element, is_rendered: bool, analysis: PageAnalysis) -> bool:
    control = control_at(element)
    has_handler = controls.is_button(control) or "href" in control.attrib or "onclick" in control.attrib
    if analysis.outline.size[element] > _LONGEST_LABEL or not (has_handler or is_rendered or _has_data(control)):
        return False
    if len(element) == 1 and analysis.outline.size[element[0]] == analysis.outline.size[element] > 0:
        is_wrapper = element is not control or not has_handler
        if is_wrapper and not _NAMED_NEXT.search(controls.names_of(element)):
            return False  # a click on what it holds reaches it too
    around = (element, *islice(element.iterancestors(), 2))
    if any(_NOT_A_PAGER.search(controls.names_of(part)) for part in around) or is_switched_off(control):
        return False
    return not (controls.is_button(control) and controls.may_do_something(control, analysis))


def _has_data(element: Element) -> bool:
    return any(name.startswith("data-") and "page" in name for name in element.attrib)


def _finds(elements: list[Element], analysis: PageAnalysis) -> Iterator[_Find]:
    """Surest first: by its words, by its name, as an arrow in a pager, and as the number after the current one."""
    labelled = [(element, *label) for element in elements for label in controls.labels_of(element, analysis)]
    for element, text, test in labelled:
        if NEXT_WORDS.fullmatch(text) or LOAD_MORE.fullmatch(text):
            yield _Find(element, _by_label(element, text, test))
    for element in elements:
        if "Page$Next" in element.get("href", "") + element.get("onclick", ""):
            yield _Find(element, controls.within_scopes(element, 'contains(concat(@href, @onclick), "Page$Next")'))
        yield _Find(element, _by_name(element), is_in_a_pager(element))
    for element, text, test in labelled:
        if text in ARROWS and is_in_a_pager(element):
            yield _Find(element, controls.within_scopes(element, test))
    for element, text, _ in labelled:
        if text.strip(_BRACKETS) == "2":
            yield _Find(element, _after_the_current(element, analysis))
    for element, text, test in labelled:
        if _MORE.fullmatch(text) and not analysis.resolve(control_at(element).get("href", "")):
            yield _Find(element, _by_label(element, text, test), is_telling=False)


def _by_label(element: Element, text: str, test: str) -> Iterator[str]:
    """A label such as "Show more (15)" changes from page to page."""
    yield from _by_name(element)
    if (start := re.split(r"\d", text)[0].strip()) != text and start:
        test = f'starts-with({test.partition("=")[0]}, "{start}")'
    yield from controls.within_scopes(element, test)


def _by_name(element: Element) -> Iterator[str]:
    if _NAMED_NEXT.search(controls.spelled_out(identifier := controls.lasting_id(element))):
        yield f"#{identifier}"
    for name in classes(element):
        if _NAMED_NEXT.search(controls.spelled_out(name)):
            yield f"{element.tag}.{name}"
            yield from controls.within_scopes(element, f'contains(@class, "{name}")')
    for attribute in ("name", "id", "rel", "data-page", "data-action"):
        ending = re.split(r"[$:]|\d_", element.get(attribute, ""))[-1]
        if _NAMED_NEXT.search(controls.spelled_out(ending)) and '"' not in ending:
            yield from controls.within_scopes(element, f'contains(@{attribute}, "{ending}")')


def _after_the_current(two: Element, analysis: PageAnalysis) -> Iterator[str]:
    """The "1" before it must differ from it in some way, by which the current page is known on every page."""
    cell, down = two, ""
    while len(cell.getparent()) == 1 and analysis.outline.size[cell.getparent()] == analysis.outline.size[two]:
        cell, down = cell.getparent(), f"/{cell.tag}{down}"
    one = cell.getprevious()
    if one is not None and analysis.outline.text(one).strip(_BRACKETS) == "1":
        marks = [f"{mark}[{_IS_A_NUMBER}]" for mark in _differences(one, cell)]
    else:
        before = cell.getparent().text if one is None else one.tail
        marks = [f"text()[{_IS_A_NUMBER}]"] if (before or "").strip(_BRACKETS + "\n\t") == "1" else []
    for scope in (*controls.scopes(cell), cell.getparent().tag):
        yield from (f"xpath://{scope}//{mark}/following-sibling::{cell.tag}[1]{down}" for mark in marks)


def _differences(one: Element, two: Element) -> Iterator[str]:
    for element, up in ((one, "{}"), *((child, f"{one.tag}[{{}}]") for child in one[:1])):
        yield from map(up.format, marks_of_the_current(element))
    if one.tag != two.tag:
        yield one.tag
    elif one.find("a") is None and two.find("a") is not None:
        yield f"{one.tag}[not(a)]"
    else:
        yield from (f"{one.tag}[not(@{name})]" for name in ("href", "onclick") if two.get(name) and not one.get(name))


def _awaits_a_pager(box: Element, analysis: PageAnalysis) -> bool:
    if box.tag not in ("div", "ul", "nav", "span", "p") or len(box) or analysis.outline.size[box]:
        return False
    names = [name for name in (box.get("id", ""), *classes(box)) if PAGER_NAME.search(controls.spelled_out(name))]
    scripts = " ".join(script.text or "" for script in analysis.outline.select("script")) if names else ""
    return any(re.search(rf"""["'][#.]?{re.escape(name)}["']""", scripts) for name in names)
