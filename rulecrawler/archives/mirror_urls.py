"""The address that a file of a mirror was saved from.

                    /a/            /a/list.php?page=2
wget                a/index.html   a/list.php?page=2, with `.html` added by -E, and `@` for `?` on Windows
Heritrix            a/index.html   a/listpage=2.php
"""

import os
import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rulecrawler.core.urls.parts import join

_HOST = re.compile(r"(\[[0-9a-f:]+\]|(?:[\w-]+\.)+[\w-]+|localhost)(?:(?::|\+|%3A)(\d{1,5}))?", re.I)
_PRIVATE_SUFFIXES = ("localhost", "local", "lan", "internal", "intranet", "corp", "test", "example", "invalid")
_SCRIPT = r"\.(?:php\d?|aspx?|ashx|jspx?|do|action|cgi|pl|cfm)"
_WINDOWS_QUERY = re.compile(rf"({_SCRIPT}|\.s?html?)@", re.I)
_ADDED_SUFFIX = re.compile(rf"(\?.*|{_SCRIPT})\.html$", re.I)
_CONVERTED_QUERY = re.compile(r"%3F(?=[^/]*$)", re.I)
_HERITRIX_QUERY = re.compile(r"([\w.-]+)(=.*)(\.[a-zA-Z]\w{1,5})", re.A)
_USUAL_SPLIT = re.compile(r"(?i)(index|default|list|show|view|detail|content|article)(.+)|(.+?)((?:page|id))")


def host_folder(parts: Sequence[str]) -> int | None:
    """The place of the first folder that is named for a host. Of several in a row the last counts."""
    for place in range(len(parts)):
        if host_of_folder(parts[place]) and not (place + 1 < len(parts) and host_of_folder(parts[place + 1])):
            return place
    return None


@lru_cache(maxsize=4096)
def host_of_folder(name: str) -> str | None:
    """With its port. `backup.old` and `v1.2` name no host."""
    if not (match := _HOST.fullmatch(name)):
        return None
    try:
        ip_address(match[1].strip("[]"))
    except ValueError:
        if match[1].lower().rpartition(".")[2] not in _PRIVATE_SUFFIXES and not _suffixes()(match[1]).suffix:
            return None
    return f"{match[1]}:{match[2]}" if match[2] else match[1]


@cache
def _suffixes() -> Any:
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None)  # the list that it ships with; it downloads none


def site_of(folder: Path, top: Path) -> tuple[str, Path] | None:
    """The address of the host whose mirror holds this folder, and that host's own folder.

    The folders from `top`, which the user named, downwards are asked first, and then those above it.
    """
    parts, depth = folder.parts, len(top.parts) - 1
    place = host_folder(parts[depth:])
    above = (index for index in reversed(range(depth)) if host_of_folder(parts[index]))
    if (place := next(above, None) if place is None else depth + place) is None:
        return None
    host = host_of_folder(parts[place]) or ""
    scheme = "https" if parts[place - 1] == "https" or host.endswith(":443") else "http"
    url = join(f"{scheme}://{host}/", "/")
    return (url, Path(*parts[: place + 1])) if url else None


def url_of(base: str, relative: Path, body: bytes, has_sibling: Callable[[str], bool]) -> str:
    """`base` ends in a slash. Names keep their bytes, so one in GBK gives the escapes that its site used."""
    *folders, name = (quote(os.fsencode(part), safe="%/?@!$&'()*+,;=:[]") for part in relative.parts)
    if "?" not in name:
        name = _WINDOWS_QUERY.sub(r"\1?", name, 1)
    name = _ADDED_SUFFIX.sub(r"\1", name)
    if "?" not in name:
        name = _with_heritrix_query(name, body, has_sibling)
    path = "".join(f"{folder.replace('?', '%3F')}/" for folder in folders) + name
    return without_index(join(base, f"./{path}") or base)


def without_index(url: str) -> str:
    """Both crawlers save a folder's page as `index.html`."""
    address, mark, query = url.partition("?")
    return address.removesuffix("index.html") + mark + query if address.endswith("/index.html") else url


def unconverted(url: str) -> str:
    """A link as it was before `wget --convert-links` pointed it at a saved file."""
    if "?" in url:
        return url
    address, mark, fragment = url.partition("#")
    address = _CONVERTED_QUERY.sub("?", _WINDOWS_QUERY.sub(r"\1?", address, 1), 1)
    return _ADDED_SUFFIX.sub(r"\1", address) + mark + fragment


def _with_heritrix_query(name: str, body: bytes, has_sibling: Callable[[str], bool]) -> str:
    """Nothing marks where the name ends and the query begins, but a link or a file beside it may show that."""
    if not (match := _HERITRIX_QUERY.fullmatch(name)):
        return name
    front, rest, suffix = match.groups()
    splits = [(front[:cut] + suffix, front[cut:]) for cut in reversed(range(1, len(front)))]
    linked = (s for s in splits if re.search(rb"""[/"'=]""" + re.escape(f"{s[0]}?{s[1]}=".encode()), body))
    found = next(linked, None) or next((split for split in splits if has_sibling(split[0])), None)
    if not found and (usual := _USUAL_SPLIT.fullmatch(front)):
        found = (usual[1] or usual[3]) + suffix, usual[2] or usual[4]
    return f"{found[0]}?{found[1]}{rest}" if found else name
