"""The ways to name one element in a selector, each with a cost: the likelier a name is to last, the cheaper."""

import re
from functools import lru_cache

from rulecrawler.extract.parse.trees import Element

Steps = dict[str, float]  # a compound CSS selector, and its cost

TELLING, NAMED, BARE, STYLING, POSITION, GENERATED, PATH = 1.0, 1.5, 2.4, 2.8, 3.0, 4.0, 5.0
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

_NUMBERED = 0.7  # added for a name such as `list2`
_A_LETTER = 1 / 200  # only breaks ties
_PART_OF_AN_ID = BARE + 0.1
_ID_IN_A_ROW = 1  # added, since an id shouldn't recur
_ID_AS_ANCHOR = -0.3
_BY_ATTRIBUTE = 0.5  # added
_TELLING_TAG, _DIV = TELLING + 0.2, BARE + 0.3
_CLASSES_TRIED = 6

_TELLING_TAGS = HEADINGS | {"time", "article", "main"}
_IDENTIFIER = re.compile(r"[^\W\d][\w-]*")
_TELLING = re.compile(r"(?i)tit|headline|subject|date|time|publish|list|item|news|post|entry|article|result|content")
_STATE = re.compile(
    r"(?i)(?:^|[-_])(?:odd|even|first|last|alt|alternate|active|current|cur|on|selected|open|show|sticky|new|hover)$"
    r"|^(?:has|is|no|category|tag|status|format|author)-"
)
_STYLING = re.compile(
    r"(?i)(?:f[lr]|cf|clear\w*|left|right|center|row|container(?:-fluid)?|flex|grid|block|hidden|bold|small|wow"
    r"|gr[ae]y|red|blue|black|white|relative|[a-z]{1,2}-?\d+|[mp][trblxy]?-\w+"
    r"|(?:col|d|w|h|bg|font|float|pull|align|justify|items|flex|grid|gap|border|rounded|space|ng)-[\w-]+"
    r"|text-(?:\w{2,4}|center|right|muted|white|primary|\w+-\d+)|list-(?:unstyled|inline|none))"
)
_GENERATED = re.compile(
    r"^(?:css|sc|jsx|svelte|emotion)-|\d{4}|[-_]\d{3}|\d[a-zA-Z]{1,4}\d|(?:^|[-_])(?=[a-f]*\d)x?[\da-f]{6,}$"
)
_MODULE_CLASS = re.compile(r"([A-Za-z][A-Za-z-]+_{1,2}[A-Za-z-]+__)(?=[\w-]*[A-Z\d])[\w-]{5,6}")
_NUMBERED_ID = re.compile(r"([A-Za-z][A-Za-z_-]{2,})\d[\w-]*")
_CONTROL_ID = re.compile(r"\w+_ctl\d+(_[A-Za-z]\w+)")
_DESCRIBING = ("itemprop", "headers", "data-label", "data-title", "data-testid", "role", "rel")
_STEP = re.compile(
    r"""([\w-]+)(?:\.([\w-]+)|\[([\w-]+)(?:([*^$]?)="([^"]*)")?\]"""
    r"""|:nth-child\((\d+)\)|:nth-last-child\((\d+)\)|(:last-child))?"""
)


@lru_cache(maxsize=16384)
def name_cost(name: str) -> float:
    """Of a class or an id."""
    if _GENERATED.search(name) or _MODULE_CLASS.fullmatch(name):
        return GENERATED
    if _STATE.search(name) or _STYLING.fullmatch(name):
        return STYLING
    cost = TELLING if _TELLING.search(name) else NAMED
    return cost + _NUMBERED * name[-1].isdigit() + _A_LETTER * len(name)


def classes(element: Element) -> list[str]:
    return [name for name in element.get("class", "").split() if _IDENTIFIER.fullmatch(name)]


def steps(element: Element) -> Steps:
    """What the element may share with others of its kind."""
    found = dict(_by_class(element.tag, element.get("class", "")))
    identifier = element.get("id", "")
    if control := _CONTROL_ID.fullmatch(identifier):
        found[f'{element.tag}[id$="{control[1]}"]'] = _PART_OF_AN_ID
    elif numbered := _NUMBERED_ID.fullmatch(identifier):
        found[f'{element.tag}[id^="{numbered[1]}"]'] = _PART_OF_AN_ID
    elif _IDENTIFIER.fullmatch(identifier):
        found[f'{element.tag}[id="{identifier}"]'] = name_cost(identifier) + _ID_IN_A_ROW
    for attribute in _DESCRIBING:
        if (value := element.get(attribute)) and _IDENTIFIER.fullmatch(value):
            found[f'{element.tag}[{attribute}="{value}"]'] = name_cost(value) + _BY_ATTRIBUTE
    return found


def anchors(element: Element) -> Steps:
    """What may single the element out in its page."""
    found = {step: cost for step, cost in steps(element).items() if "[id=" not in step}
    if _IDENTIFIER.fullmatch(identifier := element.get("id", "")):
        found[f"#{identifier}"] = name_cost(identifier) + _ID_AS_ANCHOR
    return found


@lru_cache(maxsize=16384)
def _by_class(tag: str, attribute: str) -> tuple[tuple[str, float], ...]:
    found = {tag: _TELLING_TAG if tag in _TELLING_TAGS else _DIV if tag == "div" else BARE}
    for name in sorted(filter(_IDENTIFIER.fullmatch, attribute.split()), key=name_cost)[:_CLASSES_TRIED]:
        found[f"{tag}.{name}"] = name_cost(name)
        if module := _MODULE_CLASS.fullmatch(name):  # the build changes what follows the underscores
            found[f'{tag}[class*="{module[1]}"]'] = NAMED + _BY_ATTRIBUTE
    return tuple(found.items())


def kind(element: Element, most: int | None = None) -> tuple[str, ...]:
    """Equal for elements that one template made, whatever their numbers and states. `most` limits the classes."""
    names = {*[name for name in classes(element) if not _STATE.search(name)][:most], element.get("id", "")}
    tag = "tbody" if element.tag in ("thead", "tfoot") else element.tag
    return tag, *sorted({re.sub(r"\d+", "", name) for name in names} - {""})


def as_xpath(selector: str) -> str:
    """A field's selector, of the forms made here, as an XPath that can be built on."""
    if selector.startswith("xpath:"):
        return selector.removeprefix("xpath:")
    elements, _, attribute = selector.removesuffix(")").partition("::attr(") if "::" in selector else (selector, "", "")
    return "." + "".join(f"//{xpath_step(step)}" for step in elements.split()) + (attribute and f"/@{attribute}")


def xpath_step(step: str) -> str:
    parts = _STEP.fullmatch(step)
    if not parts:
        return "*"
    tag, name, attribute, operator, value, place, from_end, last = parts.groups()
    if name or operator:
        return f'{tag}[contains(@{attribute or "class"}, "{name or value}")]'
    if attribute:
        return f'{tag}[@{attribute}="{value}"]' if value else f"{tag}[@{attribute}]"
    if from_end or last:
        place = f"last() - {int(from_end) - 1}" if from_end else "last()"
    return f"*[{place}][self::{tag}]" if place else tag


def attribute_of(selector: str, name: str) -> str:
    """The selector for an attribute of what this one selects."""
    if selector.startswith("xpath:"):
        return f"{selector}/@{name}".replace("xpath:./@", "xpath:@")
    return f"{selector}::attr({name})"
