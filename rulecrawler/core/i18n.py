"""Translations. The source is in English, and each part of the program has a gettext catalogue in locales/."""

import gettext
from collections.abc import Iterable
from functools import cache, reduce
from io import BytesIO
from typing import Any, Self

from rulecrawler.core.resources import bundled

LANGUAGES = ("en", "zh")


@cache
def translations(language: str, domain: str) -> gettext.NullTranslations:
    """From `locales/LANGUAGE/DOMAIN.po`, which is compiled here so that there is no build step."""
    if language == "en":
        return gettext.NullTranslations()
    from babel.messages import mofile, pofile

    compiled = BytesIO()
    with (bundled("locales") / language / f"{domain}.po").open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)


class Phrase(str):
    """A diagnosis in English that keeps its template and facts, so that locales/*/problems.po can translate it."""

    template: str
    facts: tuple[object, ...]

    def __new__(cls, template: str, *facts: object) -> Self:
        facts = tuple(text_of(fact) if isinstance(fact, Exception) else fact for fact in facts)
        phrase = super().__new__(cls, template.format(*facts) if facts else template)
        phrase.template, phrase.facts = template, facts
        return phrase

    def __reduce__(self) -> tuple[Any, ...]:
        return Phrase, (self.template, *self.facts)


def text_of(said: object) -> str:
    """As `str`, but a phrase stays one, also where it is an error's message."""
    inner = said.args[0] if isinstance(said, Exception) and len(said.args) == 1 else said
    return inner if isinstance(inner, Phrase) else str(said)


def translated(said: object, language: str) -> object:
    if not isinstance(said, Phrase):
        return said
    template = translations(language, "problems").gettext(said.template)
    return template.format(*(translated(fact, language) for fact in said.facts)) if said.facts else template


def joined(phrases: Iterable[str]) -> str:
    """With semicolons between them. There must be one at least."""
    return reduce(lambda earlier, one: Phrase("{0}; {1}", earlier, one), phrases)
