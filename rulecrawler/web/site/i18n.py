"""The site's own words. They are English in the source, and locales/ has the rest in the domain `website`."""

import datetime as dt
from typing import NamedTuple

from babel.dates import format_date
from flask import request

from rulecrawler.core.i18n import translations

_TAGS = {"en": "en", "zh": "zh-Hans"}
_DAY_FORMATS = {"en": "EEEE, d MMMM y", "zh": "y年M月d日 EEEE"}


class Language(NamedTuple):
    """Templates know it as `say`. Values stand in a message as `{name}`."""

    code: str

    def __call__(self, message: str, /, **values: object) -> str:
        return translations(self.code, "website").gettext(message).format(**values)

    def counted(self, one: str, several: str, count: int) -> str:
        return translations(self.code, "website").ngettext(one, several, count).format(count=f"{count:,}")

    def day(self, day: dt.date) -> str:
        return format_date(day, _DAY_FORMATS[self.code], self.code)

    @property
    def tag(self) -> str:
        return _TAGS[self.code]


def language() -> Language:
    """The one that the request prefers."""
    for tag, quality in request.accept_languages:
        code = tag.lower().replace("_", "-").partition("-")[0]
        if quality and code in _TAGS:
            return Language(code)
    return Language("en")
