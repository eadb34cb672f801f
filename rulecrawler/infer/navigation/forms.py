"""The two kinds of form that may be submitted on the way to a list: a disclaimer, and a search with its defaults."""

import datetime as dt
from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice
from typing import Any, NamedTuple

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.extract.navigation.forms import form_of, kind_of, values_of
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.navigation import controls
from rulecrawler.infer.tables.analysis import PageAnalysis

_CONTROLS = "button, input[type=submit i], input[type=image i], input[type=button i], a[href], a[onclick]"
_MOST_CONTROLS = 1000
_LONGEST_LABEL, _LONGEST_PROMPT = 80, 300  # characters
_FEW_WORDS = 3
_LEVELS_OF_A_BANNER = 4


class FormKind(Enum):
    DISCLAIMER = auto()
    SEARCH = auto()


class EntryForm(NamedTuple):
    kind: FormKind
    label: str  # of the control
    selector: str
    fill: dict[str, Any]
    needs_script: bool

    @property
    def step(self) -> dict[str, Any]:
        return {"click": self.selector} | ({"fill": self.fill} if self.fill else {})


def entry_forms_on(page: Page, now: dt.datetime, budget: Budget) -> list[EntryForm]:
    """At most one of each kind, the disclaimer first."""
    analysis = PageAnalysis(page, now, budget)
    found = [
        control
        for control in analysis.outline.select(_CONTROLS)[:_MOST_CONTROLS]
        if analysis.outline.size[control] <= _LONGEST_LABEL and kind_of(control) != "reset"
    ]
    found.sort(key=lambda control: not controls.is_button(control))
    disclaimers = (
        _entry_form(FormKind.DISCLAIMER, control, analysis) for control in found if _accepts(control, analysis)
    )
    searches = (_entry_form(FormKind.SEARCH, control, analysis) for control in found if _searches(control, analysis))
    return [
        entry_form for entry_forms in (disclaimers, searches) for entry_form in islice(filter(None, entry_forms), 1)
    ]


def _entry_form(kind: FormKind, control: Element, analysis: PageAnalysis) -> EntryForm | None:
    selector = controls.first_that_finds(control, _selectors(control, analysis), analysis)
    if not selector:
        return None
    fill = _consents(control, analysis) if kind == FormKind.DISCLAIMER else {}
    label = controls.label_of(control, analysis) or selector
    return EntryForm(kind, label, selector, fill, controls.needs_script(selector, fill, analysis))


def _selectors(control: Element, analysis: PageAnalysis) -> Iterator[str]:
    if identifier := controls.lasting_id(control):
        yield f"#{identifier}"
    for _, test in controls.labels_of(control, analysis):
        yield from controls.within_scopes(control, test)
    if (name := control.get("name")) and '"' not in name:
        yield from controls.within_scopes(control, f'@name="{name}"')
    if controls.is_button(control):
        yield from controls.within_scopes(control, f'@type="{kind_of(control)}" or not(@type)')


def _accepts(control: Element, analysis: PageAnalysis) -> bool:
    label, names = controls.label_of(control, analysis), _own_names(control)
    if controls.DECLINES.search(f"{label} | {names}"):
        return False
    is_button = controls.is_button(control)
    says_so = _is_acceptance(label) or (is_button and controls.ACCEPTS.search(names))
    may_mean_it = controls.GOES_ON.fullmatch(label) or (is_button and _is_the_only_button(control))
    if not says_so and not (may_mean_it and (_consents(control, analysis) or _is_about_terms(control, analysis))):
        return False
    return _asks_only_for_consent(control, analysis) and (
        bool(analysis.page.hops) or not _is_in_a_banner(control, analysis)
    )


def _own_names(control: Element) -> str:
    return controls.spelled_out(" ".join(control.get(name, "") for name in ("id", "name", "value")))


def _is_acceptance(label: str) -> bool:
    """Whether the label says "I agree" or the like, and is no headline in which somebody agrees."""
    is_short = len(label.split()) <= _FEW_WORDS and (label.isascii() or len(label) <= _LONGEST_LABEL // 3)
    is_an_answer = is_short or controls.SPEAKS_FOR_ME.match(label) or controls.ACCEPTS.match(label)
    return bool(is_an_answer and controls.ACCEPTS.search(label))


def _is_the_only_button(control: Element) -> bool:
    form = form_of(control)
    return form is not None and sum(map(controls.is_button, form.iter("button", "input"))) == 1


def _is_about_terms(control: Element, analysis: PageAnalysis) -> bool:
    about = f"{_heading(analysis)} | {controls.described(control, analysis)} | {analysis.page.url.partition('?')[0]}"
    return bool(controls.TERMS.search(about)) and not analysis.places.of(control).by_tag


def _heading(analysis: PageAnalysis) -> str:
    headings = (e for e in analysis.outline.select("h1, h2") if not analysis.places.of(e).by_tag)
    return next(map(analysis.outline.text, headings), "")


def _asks_only_for_consent(control: Element, analysis: PageAnalysis) -> bool:
    """Whether the form has only boxes to tick, and is no registration or order, which have terms too."""
    part = controls.surroundings(control) if form_of(control) is not None else None
    fields = controls.shown_fields(part)
    if any(kind_of(field) not in ("checkbox", "radio") for field in fields):
        return False
    captions = [_caption(field, analysis) for field in fields]
    purpose = " | ".join([_heading(analysis), controls.described(control, analysis)])
    if controls.ACTS.search(" | ".join([purpose, _prompt(part, analysis), *captions])) or controls.MAY_ACT.search(
        controls.described(control, analysis) if controls.TERMS.search(_heading(analysis)) else purpose
    ):
        return False
    return not controls.may_do_something(control, analysis)


def _prompt(part: Element | None, analysis: PageAnalysis) -> str:
    """The form's text if it is short. A long one is the terms themselves, and says nothing of the form's purpose."""
    return analysis.outline.text(part) if part is not None and analysis.outline.size[part] <= _LONGEST_PROMPT else ""


def _is_in_a_banner(control: Element, analysis: PageAnalysis) -> bool:
    """Whether it is in a cookie banner, which hides no list from a program."""
    around = [control, *islice(control.iterancestors("div", "form", "section", "aside", "p"), _LEVELS_OF_A_BANNER)]
    return any(controls.COOKIES.search(f"{controls.names_of(part)} {_prompt(part, analysis)}") for part in around)


def _consents(control: Element, analysis: PageAnalysis) -> dict[str, Any]:
    """The boxes to tick first."""
    fill: dict[str, Any] = {}
    for field in controls.shown_fields(controls.surroundings(control)):
        name, caption = field.get("name") or field.get("id"), _caption(field, analysis)
        is_consent = controls.ACCEPTS.search(caption) or controls.TERMS.search(caption)
        if name and kind_of(field) == "checkbox" and is_consent:
            fill[name] = True
        elif name and kind_of(field) == "radio" and is_consent and not controls.DECLINES.search(caption):
            fill.setdefault(name, field.get("value", "on"))
    return fill


def _caption(field: Element, analysis: PageAnalysis) -> str:
    labels = [*field.iterancestors("label"), *field.xpath("//label[@for = $id]", id=field.get("id", "-"))]
    text = analysis.outline.text(labels[0]) if labels else field.tail or ""
    return f"{text} | {_own_names(field)}"


def _searches(control: Element, analysis: PageAnalysis) -> bool:
    label = controls.label_of(control, analysis)
    says_so = len(label.split()) <= _FEW_WORDS + 1 and controls.SEARCHES.search(label)
    if not controls.is_button(control) and not (says_so and "postback" in control.get("href", "").lower()):
        return False
    part = controls.surroundings(control)
    if part is None or _is_for_the_whole_site(part, analysis) or controls.may_do_something(control, analysis):
        return False
    fields = controls.shown_fields(part)
    if any(field.get("required") is not None and not any(values_of(field)) for field in fields):
        return False
    if says_so:
        return not controls.MAY_ACT.search(label) or bool(controls.SEARCHES.match(label))
    return _is_a_filter(control, part, fields, analysis)


def _is_for_the_whole_site(part: Element, analysis: PageAnalysis) -> bool:
    """Whether it is the search box that every page has. An empty search there would list the whole site."""
    fields, place = controls.shown_fields(part), analysis.places.of(part)
    is_one_box = len(fields) == 1 and kind_of(fields[0]) != "select"
    is_in_the_head = any("head" in controls.names_of(above).lower() for above in part.iterancestors("div"))
    is_site_search = is_one_box and (place.margin or is_in_the_head or fields[0].get("name") == "s")
    return bool(is_site_search or (place.margin in ("header", "footer", "banner") and not place.main))


def _is_a_filter(control: Element, part: Element, fields: list[Element], analysis: PageAnalysis) -> bool:
    """Whether the form filters a list, where its button only says "Submit" or is in an unknown language."""
    about = controls.described(control, analysis)
    is_meant = controls.SEARCHES.search(_own_names(control)) or _is_the_only_button(control)
    if not is_meant and not controls.GOES_ON.fullmatch(controls.label_of(control, analysis)):
        return False
    if controls.ACTS.search(f"{_heading(analysis)} | {_prompt(part, analysis)}") or controls.MAY_ACT.search(about):
        return False
    if controls.SEARCHES.search(about) or part.get("role") == "search":
        return True
    are_filters = [bool(controls.FILTER_FIELD.search(controls.names_of(field))) for field in fields]
    only_reads = part.tag == "form" and part.get("method", "get").lower() == "get"
    return bool(fields) and (only_reads or all(are_filters))
