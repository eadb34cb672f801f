"""Which archived addresses are a rule's list pages."""

import datetime as dt
import re
from collections import defaultdict

from rulecrawler.archives.mirror_urls import without_index
from rulecrawler.core.urls.identity import link_identity
from rulecrawler.core.urls.parts import join
from rulecrawler.rules.request.source import TODAY
from rulecrawler.rules.rule import Rule

_NUMBER, _WORD = "0anynumber0", "0anyword0"  # they stand in for what varies while the address is normalised
_PAGE_PARAMETER = re.compile(
    r"(?i)(?:\w*page(?:_?(?:no|num|number|index))?|paged|pn|pg|offset|(?:limit)?start)=\d*|p=\d{1,3}"
)
_FIRST_PAGE = re.compile(r"(.*/)(?:([^/]*?)(?:[_-]?(?<!\d)[01])?(\.[a-z]+))?|(.*/[^/.]+)", re.I)


def address_key(url: str, ignored: frozenset[str] = frozenset()) -> str:
    """Equal for the addresses that a mirror saves as one file."""
    return link_identity(without_index(url.partition("#")[0]), ignored)


class ListPages:
    """`crawl_url` for any `{page}` and `{today}`, its numbered continuations, and whatever those lead on to."""

    def __init__(self, rule: Rule) -> None:
        self._ignored = rule.ignore_params
        template = TODAY.sub(lambda m: _any_day(m[1]), rule.source.crawl_url).replace("{page}", _NUMBER)
        url = re.sub(r"(?<=://)[^/]*@", "", join(template, template) or template, count=1)
        path, query = self._split(url)
        self._own = _address_pattern(re.escape(path), query)
        self._continued = _address_pattern(_with_continuations(path), query)
        self._items: set[str] = set()
        self._leads: dict[str, set[str]] = defaultdict(set)
        self._reached: set[str] = set()

    def add_lead(self, url: str, target: str) -> None:
        """A redirect, or a link to the next page. They may come in any order."""
        key, target_key = address_key(url, self._ignored), address_key(target, self._ignored)
        self._leads[key].add(target_key)
        waiting = [target_key] if url in self else []
        while waiting:
            if (key := waiting.pop()) not in self._reached:
                self._reached.add(key)
                waiting += self._leads.get(key, ())

    def add_item(self, url: str) -> None:
        """`news/7.htm` looks like a continuation of `news.htm`, but is none if a list has it as an item."""
        if self._continued.fullmatch(shape := "?".join(self._split(url))):
            self._items.add(shape)

    def is_certain(self, url: str) -> bool:
        shape = "?".join(self._split(url))
        return address_key(url, self._ignored) in self._reached or bool(self._own.fullmatch(shape))

    def __contains__(self, url: str) -> bool:
        shape = "?".join(self._split(url))
        return self.is_certain(url) or (shape not in self._items and bool(self._continued.fullmatch(shape)))

    def _split(self, url: str) -> tuple[str, str]:
        path, _, query = address_key(url, self._ignored).partition("?")
        return path, "&".join(p for p in query.split("&") if not _PAGE_PARAMETER.fullmatch(p.replace(_NUMBER, "1")))


def _address_pattern(path_pattern: str, query: str) -> re.Pattern[str]:
    pattern = rf"(?:{path_pattern})\?{re.escape(query)}"
    return re.compile(pattern.replace(_NUMBER, r"\d+").replace(_WORD, "[A-Za-z]+"))


def _any_day(form: str) -> str:
    def stand_in(directive: re.Match[str]) -> str:
        sample = dt.datetime(2000, 11, 22, tzinfo=dt.UTC).strftime(directive[0])
        return re.sub(r"(\d+)|[A-Za-z]+", lambda m: _NUMBER if m[1] else _WORD, sample)

    return re.sub(r"%-?.", stand_in, form).replace(_NUMBER * 3, _NUMBER).replace(_NUMBER * 2, _NUMBER)


def _with_continuations(path: str) -> str:
    """A regex for `list.htm`, `list_2.htm`, `list2.htm` and `list/2.htm`; for `news/`, `news/index_2.html` and more."""
    match = _FIRST_PAGE.fullmatch(path)
    if match and match[3]:
        return rf"{re.escape(match[1] + match[2])}(?:[_/-]?\d+)?{re.escape(match[3])}" if match[2] else re.escape(path)
    return rf"{re.escape(path.rstrip('/'))}(?:/|/page/\d+/?|/index(?:[_-]?\d+)?\.\w+)?"
