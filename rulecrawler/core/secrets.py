"""`{secret:NAME}` stands for the environment variable RULECRAWLER_SECRET_NAME, and can read no other."""

import os
import re
from collections.abc import Callable

from rulecrawler.core.i18n import Phrase
from rulecrawler.core.text.display import remember_secret
from rulecrawler.core.urls.parts import for_url

_PREFIX = "RULECRAWLER_SECRET_"
_PLACEHOLDER = re.compile(r"\{secret:([^{}]*)\}")
_NAME = re.compile(r"\w+", re.ASCII)


def secret(name: str) -> str:
    """The secret's value, which is masked from now on. Raises ValueError, which names the variable."""
    if not _NAME.fullmatch(name):
        raise ValueError(Phrase("the name in {secret:NAME} may hold only letters, digits and _"))
    value = os.environ.get(_PREFIX + name)
    if not value:
        raise ValueError(
            Phrase("{{secret:{0}}} needs the environment variable {1}{2}, which is not set", name, _PREFIX, name)
        )
    remember_secret(value)
    return value


def with_secrets(text: str, escape: Callable[[str], str] = for_url) -> str:
    """The text with its secrets filled in. One that is the whole text stays unescaped. Raises ValueError."""
    if whole := _PLACEHOLDER.fullmatch(text):
        return secret(whole[1])
    return _PLACEHOLDER.sub(lambda found: escape(secret(found[1])), text)
