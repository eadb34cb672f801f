"""A user's selector: CSS, `xpath:` or `json:`."""

import re
from functools import lru_cache
from typing import Any

import jmespath
from cssselect import SelectorError
from jmespath.exceptions import JMESPathError
from lxml import etree
from parsel.csstranslator import GenericTranslator, HTMLTranslator

from rulecrawler.core.errors import BadColumn
from rulecrawler.core.i18n import Phrase
from rulecrawler.core.limits import Budget

PARENT = "_parent"  # by this member a JSON row reaches the object that holds it

_NAMESPACES = {"re": "http://exslt.org/regular-expressions", "set": "http://exslt.org/sets"}
_STRING = r""""[^"]*"|'[^']*'"""
_NAME = r"[^\W\d][\w-]*"
_COMPOUND = (
    rf"(?=[^\s>,])(?:{_NAME}|\*)?"
    rf"(?:[.#]{_NAME}|\[{_NAME}(?:[~^$*]?=(?:{_NAME}|{_STRING}))?\]|:(?:first|last)-child|:nth-child\(\d+\))*"
)
_CHAIN = rf"{_COMPOUND}(?:(?:\s*>\s*|\s+){_COMPOUND})*+"
_PLAIN_CSS = re.compile(rf"({_CHAIN}(?:\s*,\s*{_CHAIN})*+)(::text|::attr\({_NAME}\))?")
_CSS_ROW = re.compile(rf"{_STRING}|(tbody|thead|tfoot)[^\s>,]*\s*>\s*tr|(>\s*tr)(?![\w-])", re.I)
_XPATH_ROW = re.compile(rf"{_STRING}|(?:tbody|thead|tfoot)(?:\[[^\]]*\])?/tr|((?<![/:])/|^|\[)tr(?![\w-])")


class Selector:
    """Knows its own cost: `plain` CSS never looks outside a row, and `light` CSS can't explode on a small page."""

    def __init__(self, column: str, source: str) -> None:
        self.column, self.source = column, source
        kind, _, expression = source.strip().partition(":")
        self.kind, self.expression = (
            (kind, expression.strip()) if kind in ("xpath", "json") else ("css", source.strip())
        )
        plain = _PLAIN_CSS.fullmatch(self.expression) if self.kind == "css" else None
        self.plain = bool(plain)
        self.looks_outside = PARENT in self.expression if self.kind == "json" else not self.plain
        self.gives_elements = bool(plain and not plain[2])
        chains = re.sub(rf"{_STRING}|\s*>\s*", "", self.expression).split(",")
        self.light = self.plain and all(len(chain.split()) <= 2 for chain in chains)
        self.spellings = list(dict.fromkeys([self.expression, self._with_tbody()]))
        try:
            self._compile()
        except (SelectorError, etree.XPathError, JMESPathError, ValueError, RecursionError) as error:
            raise BadColumn(column, self._explained(error)) from None

    def __reduce__(self) -> tuple[Any, ...]:
        """It is compiled anew in a child process."""
        return type(self), (self.column, self.source)

    def _explained(self, error: Exception) -> str:
        cause = Phrase("{0} selector: {1}", self.kind, str(error).splitlines()[0].rstrip(":"))
        if self.kind == "css" and self.expression.startswith(("/", "./", "(/")):
            return Phrase("{0}; this looks like XPath, so write xpath:{1}", cause, self.expression[:200])
        return cause

    def _with_tbody(self) -> str:
        """The same selector for a tree in which the browser has added the `tbody` that the source lacks."""
        if self.kind == "css":
            return _CSS_ROW.sub(lambda m: f"> tbody {m[2]}" if m[2] else m[0], self.expression)
        return _XPATH_ROW.sub(lambda m: m[0] if m[1] is None else f"{m[1]}tbody/tr", self.expression)

    def _compile(self) -> None:
        if self.kind == "json":
            self._json = jmespath.compile(self.expression)
            return
        if self.kind == "css":
            html = [HTMLTranslator().css_to_xpath(spelling) for spelling in self.spellings]
            xml = GenericTranslator().css_to_xpath(self.expression)
        else:
            html, xml = self.spellings, self.expression
        self._html, self._xml = (
            [etree.XPath(path, namespaces=_NAMESPACES, smart_strings=False) for path in paths]
            for paths in (html, [xml])
        )
        self._xml[0](etree.Element("a"))  # an unknown function or prefix shows only when it is evaluated

    def in_tree(self, element: Any, xml: bool, budget: Budget) -> list[Any]:
        """The matching elements and strings."""
        budget.left(self.column)
        if not self.light:
            budget.before_heavy_step()
        for path in self._xml if xml else self._html:
            try:
                found = path(element)
            except (etree.XPathError, re.error) as error:
                raise BadColumn(self.column, error) from None
            if isinstance(found, list):
                if found:
                    return found
            elif text := scalar_text(found):
                return [text]
        return []

    def in_json(self, value: Any) -> list[Any]:
        """The members of the matching array, or else the one matching value."""
        try:
            found = self._json.search(value)
        except jmespath.exceptions.JMESPathTypeError:
            return []  # a function met a null or a missing member: a fault of this row, not of the rule
        except (JMESPathError, TypeError, ValueError) as error:
            raise BadColumn(self.column, error) from None
        return [v for v in found if v is not None] if isinstance(found, list) else [] if found is None else [found]


def scalar_text(value: object) -> str:
    """A string or number as text; anything else has none."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value) if isinstance(value, str | int | float) and not isinstance(value, bool) else ""


compile_selector = lru_cache(maxsize=4096)(Selector)
