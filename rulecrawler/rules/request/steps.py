"""The steps of `steps_before` and `steps_after`, checked and compiled. No error quotes a value to be filled in."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rulecrawler.core import limits
from rulecrawler.core.errors import BadColumn
from rulecrawler.core.i18n import Phrase
from rulecrawler.core.text.display import one_line
from rulecrawler.core.urls.parts import join
from rulecrawler.expressions.patterns import Pattern, compile_pattern
from rulecrawler.expressions.selectors import Selector, compile_selector
from rulecrawler.rules.request.templates import NAME, sample

MOST_STEPS = 50  # in each of the two columns
_OPTIONS = {"open": (), "click": ("fill",), "keep": ("selector", "regex"), "wait": ()}

FillValue = str | bool | tuple[str, ...]
Fill = Mapping[str, FillValue]


@dataclass(frozen=True)
class RuleStep:
    column: str
    number: int  # from 1
    action: str  # in words: `click #go`

    @property
    def name(self) -> str:
        return f"step {self.number} of {self.column} ({self.action})"

    @property
    def templates(self) -> list[str]:
        """The texts in it that may hold placeholders."""
        return []


@dataclass(frozen=True)
class OpenStep(RuleStep):
    url: str

    @property
    def templates(self) -> list[str]:
        return [self.url]


@dataclass(frozen=True)
class ClickStep(RuleStep):
    selector: Selector
    fill: Fill

    @property
    def templates(self) -> list[str]:
        lists = (value if isinstance(value, tuple) else (value,) for value in self.fill.values())
        return [text for values in lists for text in values if isinstance(text, str)]


@dataclass(frozen=True)
class KeepStep(RuleStep):
    kept_as: str
    selector: Selector | None
    pattern: Pattern | None


@dataclass(frozen=True)
class WaitStep(RuleStep):
    selector: Selector


def parse_steps(column: str, text: str) -> tuple[RuleStep, ...]:
    """Raises ValueError, which names the step."""
    try:
        entries = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(Phrase("it is not JSON ({0})", error)) from None
    if not isinstance(entries, list):
        raise ValueError(Phrase('it must be a JSON array of steps, such as [{"open": "https://example.org/"}]'))
    if len(entries) > MOST_STEPS:
        raise ValueError(Phrase("it has more steps than the limit of {0}", MOST_STEPS))
    steps = []
    for number, entry in enumerate(entries, 1):
        try:
            steps.append(_step(column, number, entry))
        except (ValueError, BadColumn) as error:
            raise ValueError(Phrase("step {0}: {1}", number, getattr(error, "detail", error))) from None
    return tuple(steps)


def _step(column: str, number: int, entry: Any) -> RuleStep:
    verb = _verb_of(entry)
    subject = _text(entry, verb)
    head = column, number, f"{verb} {one_line(subject, 100)}"
    if verb == "open":
        if not join("http://example.org/", sample(subject)):
            raise ValueError(Phrase("open takes an http(s) address"))
        return OpenStep(*head, subject)
    if verb == "click":
        return ClickStep(*head, compile_selector(column, subject), _fill(entry.get("fill", {})))
    if verb == "wait":
        return WaitStep(*head, compile_selector(column, subject))
    if not NAME.fullmatch(subject):
        raise ValueError(Phrase("the name to keep may hold only letters, digits and _"))
    if len(entry) == 1:
        raise ValueError(Phrase("keep needs a selector or a regex"))
    selector = compile_selector(column, _text(entry, "selector")) if "selector" in entry else None
    pattern = compile_pattern(column, _text(entry, "regex", strip=False)) if "regex" in entry else None
    return KeepStep(*head, subject, selector, pattern)


def _verb_of(entry: Any) -> str:
    keys = list(entry) if isinstance(entry, dict) else []
    verbs = [key for key in keys if key in _OPTIONS]
    if len(verbs) != 1:
        given = f", but it has {one_line(', '.join(keys), 60)}" if keys else ""
        raise ValueError(Phrase("it must be an object with one of open, click, keep and wait{0}", given))
    [verb] = verbs
    if unknown := [key for key in keys if key not in (verb, *_OPTIONS[verb])]:
        raise ValueError(Phrase("{0} takes no '{1}'", verb, one_line(unknown[0], 60)))
    return verb


def _text(entry: Mapping[str, Any], key: str, strip: bool = True) -> str:
    value = entry[key]
    if not isinstance(value, str) or not value.strip():
        raise ValueError(Phrase("{0} must be a text that is not empty", key))
    if len(value) > limits.EXPRESSION_LENGTH:
        raise ValueError(Phrase("{0} is longer than the limit of {1:,} characters", key, limits.EXPRESSION_LENGTH))
    return value.strip() if strip else value


def _fill(given: Any) -> Fill:
    if not isinstance(given, dict):
        raise ValueError(Phrase('fill must be an object, such as {"user": "ann"}'))
    return {name: _fill_value(name, value) for name, value in given.items()}


def _fill_value(name: str, value: Any) -> FillValue:
    if isinstance(value, bool):
        return value
    if isinstance(value, str | int | float):
        return str(value)
    if isinstance(value, list) and all(isinstance(one, str | int | float) for one in value):
        return tuple(map(str, value))
    raise ValueError(
        Phrase("the value for '{0}' must be a text, a number, true, false or a list of texts", one_line(name, 60))
    )
