"""Translations. The source is in English, and each part of the program has a gettext catalogue in locales/."""

import gettext
from functools import cache
from io import BytesIO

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
