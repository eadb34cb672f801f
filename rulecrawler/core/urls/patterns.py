"""What kind of thing a URL leads to, and what the URLs of one list have in common."""

import re
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import urlsplit

from rulecrawler.core.text.clean import common_start

# The endings of file names, by kind, as alternatives of a regex.
DOCUMENT_TYPES = "pdf|docx?|rtf|wpd|odt|xlsx?"
DOWNLOAD_TYPES = f"{DOCUMENT_TYPES}|xlsm|pptx?|od[sp]|txt|csv|wps|et|dps|ofd|caj|hwpx?|epub|zip|rar|7z|t?gz|tar"
_MEDIA_TYPES = "jpe?g|png|gif|webp|svg|mp[34]|wma|wav"
_PROGRAM_TYPES = "exe|apk|ics|css|js"
_DOCUMENT, _MEDIA, _FILE = (
    re.compile(rf"(?i)\.(?:{types})(?:$|[?#&])")
    for types in (DOCUMENT_TYPES, _MEDIA_TYPES, f"{DOWNLOAD_TYPES}|{_MEDIA_TYPES}|{_PROGRAM_TYPES}")
)
_INDEX_PAGE = re.compile(r"(?i)(?<=/)(?:index|default|main|home)(?:\.\w{2,5})?/?$")
_LIST_PAGE = re.compile(r"(?i)/(?:index|default|list|main)\.\w+$")
_ACTION = re.compile(r"(?i)(?<![a-z])(?:(?:log|sign)[-_]?(?:out|off|in|on|up)(?![a-z])|delete|remove|unsubscribe)")
_NUMBER_OR_SLUG = re.compile(r"\d{3}|(?:[-_+][^-_+/]+){3}")
_DATED_FOLDERS = re.compile(r"/(?:19|20)\d\d(?:[-_]?\d\d){0,2}/.*")
_NUMBERS = re.compile(r"\d+")
_ENDING = re.compile(r"\.[A-Za-z]{2,5}$")
_VARYING = re.compile(r"[^/]*[\d%][^/]*?(?=(?:\.[a-z]{2,5})?(?:/|$))|[^/.]*[-_][^/.]*[-_][^/.]*", re.I)

_PAGE_NUMBER = re.compile(r"\D{0,30}\d{1,3}\D{0,30}")
_FILE_ENDING = re.compile(r"(?:[-_/]?\d{1,3})?(?:\.\w{2,5}|/)?$")
_TOKEN = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_LONG_NUMBER = re.compile(r"(?<![^\W_])[^\W\d_]*(\d{3,})(?![^\W_])")  # as in `n123`, but not inside a hash


def is_document(url: str) -> bool:
    return bool(_DOCUMENT.search(url))


def is_media(url: str) -> bool:
    return bool(_MEDIA.search(url))


def may_follow(url: str) -> bool:
    """Whether a walk through a site may open the link: it is no file, and doesn't act with the rule's cookies."""
    path = url.partition("://")[2].partition("/")[2]
    return not _FILE.search(path) and not _ACTION.search(path)


def leads_to_an_item(url: str) -> bool:
    """An item's address is a file's, or has a number or a long slug. A section's is a folder or a word."""
    path = url.partition("://")[2].partition("/")[2]
    return is_document(url) or bool(_NUMBER_OR_SLUG.search(path) and not _LIST_PAGE.search(path))


@lru_cache(maxsize=16384)
def pattern_of(url: str) -> str:
    """What the links of one list tend to share: the host, the first folder, and the first parameter's name."""
    path, _, query = url.partition("://")[2].partition("#")[0].partition("?")
    host, *folders = path.rstrip("/").split("/")
    start = folders[0] if query and folders else "".join(folders[:-1][:1])
    parameter = query.partition("=")[0] if "=" in query else ""
    return _NUMBERS.sub("0", f"{host}/{start}?{parameter}")


@lru_cache(maxsize=16384)
def shape_of(link: str) -> str:
    """Finer than `pattern_of`: all the folders without their numbers, the file's type and the parameters' names."""
    path, _, query = link.strip().partition("#")[0].partition("?")
    folder, _, name = path.rstrip("/").rpartition("/")
    parameters = sorted({parameter.partition("=")[0] for parameter in query.split("&") if "=" in parameter})
    if not parameters:
        name = "".join(_ENDING.findall(name))
    return _NUMBERS.sub("0", f"{folder}/{name}?{'&'.join(parameters)}").lower()


def home_of(urls: Sequence[str]) -> str:
    """The folder that the links share, without its years and months, and the parameters that they share."""
    shared = common_start([url.partition("?")[0] for url in urls])
    queries = [set(url.partition("?")[2].split("&")) for url in urls]
    parameters = sorted(set.intersection(*queries)) if queries[1:] else []
    return _DATED_FOLDERS.sub("/", shared[: shared.rfind("/") + 1]) + "&".join(parameters)


def link_shape(link: str) -> str:
    """What the links of one list share: the path without its numbers and slugs, and the names of the parameters."""
    path, _, query = link.strip().partition("#")[0].partition("?")
    names = sorted({parameter.partition("=")[0] for parameter in query.split("&") if "=" in parameter})
    return f"{_VARYING.sub('*', path[:500])}?{'&'.join(names)}"


def is_further_page(url: str, first_url: str) -> bool:
    """Whether the address is the first page's with a small number in it."""
    stem = _FILE_ENDING.sub("", first_url.partition("?")[0], count=1).removesuffix("index")
    query = first_url.partition("?")[2]
    return url.startswith(stem) and bool(_PAGE_NUMBER.fullmatch(url[len(stem) :].replace(query, "")))


def is_sent_home(asked: str, reached: str) -> bool:
    """Whether a list's address has led to its site's home page. It may well move to the root of another host."""
    return is_home_page(reached) and not is_home_page(asked) and _site(reached) == _site(asked)


def is_home_page(url: str) -> bool:
    parts = urlsplit(url)
    return without_index_page(parts.path.partition(";")[0]) in ("", "/") and not parts.query


def without_index_page(url: str) -> str:
    return _INDEX_PAGE.sub("", url)


def _site(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def id_tokens(url: str) -> set[str]:
    """The parts of a link that could name one item: numbers, codes and slugs."""
    rest = url.partition("://")[2].partition("/")[2]
    names = {token for token in _TOKEN.findall(rest) if "-" in token or any(map(str.isdigit, token))}
    return names | set(_LONG_NUMBER.findall(rest))


def differ_in_numbers(url: str, other: str) -> bool:
    """Whether the links are the same but for their numbers, as those of two notices of one board are."""
    return url != other and _NUMBERS.sub("0", url) == _NUMBERS.sub("0", other)
