"""Links, resolved and written as a browser would."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from rulecrawler.core.budget import Budget
from rulecrawler.core.text.clean import decode_attribute
from rulecrawler.core.urls.parts import join
from rulecrawler.extract.parse.feeds import base_of_root
from rulecrawler.extract.parse.trees import parse_html

_ABSOLUTE = re.compile(r"(?i)(?:https?|javascript|mailto|tel|sms|ftp|file|data|about):|(?:[a-z][a-z0-9+.-]*:)?//")
_BASE_TAG = re.compile(r"<[bB][aA][sS][eE]\s")
_HOST_ONLY = re.compile(r"(?i)(?:https?:)?//[^/?#]+")
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_PADDING = "".join(map(chr, range(33))) + "\xa0\u3000"


def base_of(page_url: str, source: str, budget: Budget) -> str:
    """The page's `<base href>` or the feed's `xml:base`, else its own address."""
    if _BASE_TAG.search(source) and (base := parse_html(source, budget).css_first("base[href]")):
        return join(page_url, base.attributes["href"] or "") or page_url
    if "xml:base" in source and (written := base_of_root(source)):
        return join(page_url, decode_attribute(written)) or page_url
    return page_url


@dataclass(frozen=True)
class Resolver:
    base: str
    encoding: str = "utf-8"
    prefix: str | None = None

    def within(self, bases: Iterable[str]) -> "Resolver":
        """For a part of a feed that has bases of its own, each relative to the one before."""
        base = self.base
        for written in bases:
            base = join(base, written) or base
        return replace(self, base=base)

    def resolve(self, link: str) -> str | None:
        link = link.strip(_PADDING)
        if link in ("", "#"):
            return None
        base, prefix = self.base, self.prefix
        if prefix and "{}" not in prefix and (prefix.endswith("/") or _HOST_ONLY.fullmatch(prefix)):
            base = join(base, prefix) or base
        elif prefix and not _ABSOLUTE.match(link):
            link = prefix.replace("{}", link) if "{}" in prefix else prefix + link
        return join(base, link if link.isascii() else self._with_encoded_query(link))

    def _with_encoded_query(self, link: str) -> str:
        """A browser writes the path in UTF-8, but the query in the page's own encoding."""
        address, hash_mark, fragment = link.partition("#")
        path, question_mark, query = address.partition("?")
        if not query or self.encoding.startswith("utf"):
            return link
        return path + question_mark + _NON_ASCII.sub(lambda m: self._escaped(m[0]), query) + hash_mark + fragment

    def _escaped(self, character: str) -> str:
        try:
            data = codecs.encode(character, self.encoding)
        except (UnicodeError, LookupError):
            return f"%26%23{ord(character)}%3B"
        return "".join(chr(b) if b < 128 else f"%{b:02X}" for b in data)
