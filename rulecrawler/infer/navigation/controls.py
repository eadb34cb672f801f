"""A page's buttons and links: what they say, what they would send, and a selector that finds one again."""

from collections.abc import Iterable, Iterator
from itertools import islice

from rulecrawler.core.text.clean import clean
from rulecrawler.expressions.selectors import compile_selector
from rulecrawler.extract.navigation.clicks import click
from rulecrawler.extract.navigation.forms import fields_of, form_of, kind_of
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.navigation import words
from rulecrawler.infer.page.selector_parts import NAMED, classes, name_cost, xpath_step
from rulecrawler.infer.tables.analysis import Survey
from rulecrawler.rules.request.steps import Fill

_BUTTONS = ("submit", "image", "button", "reset")
_PERSONAL_KINDS = ("password", "email", "tel", "file", "textarea")
_STATE_OF_A_WHOLE_PAGE = ("__VIEWSTATE", "javax.faces.ViewState", "jakarta.faces.ViewState")
_LEVELS_OF_SCOPE = 6


def is_button(element: Element) -> bool:
    return element.tag == "button" or (element.tag == "input" and kind_of(element) in _BUTTONS)


def labels_of(control: Element, survey: Survey) -> Iterator[tuple[str, str]]:
    """What it says, each with an XPath test for that."""
    said = {"normalize-space()": survey.outline.text(control)}
    said |= {f"@{name}": control.get(name, "") for name in ("title", "aria-label", "alt")}
    said["@value"] = control.get("value", "") if control.tag == "input" else ""
    said[".//img/@alt"] = next((image.get("alt", "") for image in control.iterdescendants("img")), "")
    for place, text in said.items():
        if clean(text) and '"' not in text:
            yield clean(text), f'{place}="{text}"'


def label_of(control: Element, survey: Survey) -> str:
    return next((text for text, _ in labels_of(control, survey)), "")


def names_of(element: Element) -> str:
    """What the markup calls it, as words."""
    names = (element.get(name, "") for name in ("id", "name", "class", "action", "formaction"))
    return words.spelled_out(" ".join(names))


def surroundings(control: Element) -> Element | None:
    """The control's form. Where one form holds the whole page, it is the part with the nearest fields."""
    form = form_of(control)
    if form is not None and not any(field.get("name") in _STATE_OF_A_WHOLE_PAGE for field in form.iter("input")):
        return form
    around = islice(control.iterancestors(), _LEVELS_OF_SCOPE if form is None else None)
    return next((part for part in around if part is form or shown_fields(part)), None)


def shown_fields(part: Element | None) -> list[Element]:
    """Those that a person would fill in."""
    if part is None:
        return []
    fields = fields_of(part) if part.tag == "form" else part.iter("input", "select", "textarea")
    return [field for field in fields if kind_of(field) not in (*_BUTTONS, "hidden")]


def is_personal(field: Element) -> bool:
    name = words.spelled_out(field.get("name") or field.get("id", ""))
    is_typed = kind_of(field) not in ("checkbox", "radio", "select")
    return kind_of(field) in _PERSONAL_KINDS or (is_typed and bool(words.PERSONAL_FIELD.search(name)))


def described(control: Element, survey: Survey) -> str:
    """All that tells what a click is for: the names and labels of the control and of its form, and where it leads."""
    texts = [names_of(control), *(text for text, _ in labels_of(control, survey))]
    texts += [words.spelled_out(control.get(name, "").partition("?")[0]) for name in ("href", "value")]
    if (form := surroundings(control)) is not None:
        orders = (field for field in form.iter("input") if field.get("name") in ("action", "do", "op", "cmd", "task"))
        texts += [names_of(form), *(words.spelled_out(field.get("value", "")) for field in orders)]
    return " | ".join(texts)


def may_do_something(control: Element, survey: Survey) -> bool:
    """Whether a click might log in, subscribe, comment or the like. Such a control is never clicked."""
    fields = shown_fields(surroundings(control)) if is_button(control) or form_of(control) is not None else []
    return any(map(is_personal, fields)) or bool(words.ACTS.search(described(control, survey)))


def needs_script(selector: str, fill: Fill, survey: Survey) -> bool:
    """Whether only a browser can do the click."""
    return isinstance(click(compile_selector("click", selector), survey.page, fill, survey.budget), str)


def first_that_finds(control: Element, selectors: Iterable[str], survey: Survey) -> str | None:
    for selector in selectors:
        found = compile_selector("click", selector).in_tree(survey.outline.root, False, survey.budget)
        if found and found[0] is control:
            return selector
    return None


def scopes(element: Element) -> Iterator[str]:
    """XPath steps for the named elements around it, nearest first."""
    for above in islice(element.iterancestors(), _LEVELS_OF_SCOPE):
        if lasting_id(above):
            yield f'{above.tag}[@id="{lasting_id(above)}"]'
        yield from (xpath_step(f"{above.tag}.{name}") for name in classes(above)[:2] if name_cost(name) <= NAMED + 1)


def within_scopes(control: Element, test: str) -> Iterator[str]:
    """Selectors for a control that passes an XPath test: anywhere, and then in ever wider parts around it."""
    step = f"{control.tag}[{test}]"
    yield f"xpath://{step}"
    yield from (f"xpath://{scope}//{step}" for scope in scopes(control))
    yield f"xpath:(//{step})[last()]"


def lasting_id(element: Element) -> str:
    """Its id, unless a program seems to have numbered it."""
    identifier = element.get("id", "")
    is_plain = identifier.isascii() and identifier.replace("-", "_").isidentifier()
    return identifier if is_plain and not any(map(str.isdigit, identifier.replace("ctl00", ""))) else ""
