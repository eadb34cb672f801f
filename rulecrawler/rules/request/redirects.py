"""The columns that give a rule another address."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any
from urllib.parse import urlsplit

from rulecrawler.core.errors import BadColumn
from rulecrawler.core.i18n import Phrase
from rulecrawler.core.page import Hop
from rulecrawler.core.text.clean import common_start
from rulecrawler.core.text.secrecy import PLACEHOLDER
from rulecrawler.core.urls.parts import join, origin_of, upgraded, without_login
from rulecrawler.rules.request.source import check_derived
from rulecrawler.rules.request.templates import as_literal, sample
from rulecrawler.rules.rule import Rule

_PERMANENT = (301, 308)
_KEEPS_THE_BODY = (308,)
# What belongs to the old address, and would be wrong at one that a search of the site has found.
_OF_THE_OLD_ADDRESS = ("post_body", "steps_after", "page_url", "next_page_url", "first_page", "page_step")


def after_redirects(rule: Rule, hops: Sequence[Hop], page_url: str) -> dict[str, str]:
    """The changes that follow the first page's permanent redirects. Empty if there are none, or none is safe."""
    source = rule.source
    statuses = _PERMANENT if source.post_body is None else _KEEPS_THE_BODY
    permanent = list(takewhile(lambda hop: hop.status in statuses, hops))
    if not permanent or source.steps_after:
        return {}
    asked, target = hops[0].url, [*(hop.url for hop in hops), page_url][len(permanent)]
    target = without_login(target).partition("#")[0]
    # Headers and secrets go to the rule's own origin, and a page must not choose who that is.
    has_secrets = source.value_names or source.secrets.recognisable
    has_private_parts = source.headers or source.post_body or has_secrets or not source.verify_tls
    if target == asked or "{" in target or (has_private_parts and not _is_as_safe(asked, target)):
        return {}
    if not (template := _as_template(target, source.crawl_url)):
        return {}
    changes = {"crawl_url": _with_login(template, source.crawl_url)}
    old_start, new_start = _differing_starts(asked, target)
    if source.next_page_url and source.next_page_url.startswith(old_start):
        changes["next_page_url"] = new_start + source.next_page_url.removeprefix(old_start)
    return changes


def at_address(rule: Rule, url: str) -> Rule:
    """The rule for another page of its own site, to which a page has linked. Raises RunFailure."""
    changes: dict[str, Any] = dict.fromkeys(_OF_THE_OLD_ADDRESS)
    changes["crawl_url"] = linked_address(url, rule.source.crawl_url)
    moved = Rule(rule.row.edited(changes), rule.timezone)
    if rule.source.secrets.login_column and not rule.source.is_own(url):
        raise BadColumn("crawl_url", Phrase("the rule's login is not for {0}", origin_of(url)))
    check_derived(rule.source, moved.source)
    return moved


def linked_address(url: str, old: str) -> str:
    """A page's link as a `crawl_url`. It keeps the old address's login, if it is on the same origin."""
    url = as_literal(without_login(url))
    start = join("about:blank", sample(old))
    return _with_login(url, old) if start and _is_as_safe(start, url) else url


def _is_as_safe(asked: str, target: str) -> bool:
    return origin_of(target) in (origin_of(asked), upgraded(origin_of(asked)))


def _as_template(url: str, old: str) -> str | None:
    """The address with the old one's placeholders; None unless it ends as the old one does, from the first on."""
    old = re.sub(r"(?<=://)[^/?#]*@", "", old, count=1)
    if not (first := PLACEHOLDER.search(old)):
        return url
    start = max(map(old[: first.start()].rfind, "/?&"))
    pieces = re.split(f"({PLACEHOLDER.pattern})", old[start:])
    ending = "".join(map(_pattern_of, pieces))
    if old[start] == "/":  # or a placeholder might swallow the new folders
        slashes = old.count("/", start)
        ending = f"(?=(?:/[^/]*){{{slashes}}}$){ending}"
    found = re.search(f"{ending}$", url)
    return url[: found.start()] + old[start:] if found else None


def _pattern_of(piece: str) -> str:
    if piece == "{page}":
        return r"\d+"
    return "[^?&#]+" if PLACEHOLDER.fullmatch(piece) else re.escape(piece)


def _with_login(url: str, old: str) -> str:
    login, at, _ = urlsplit(old).netloc.rpartition("@")
    return url.replace("://", f"://{login}{at}", 1)


def _differing_starts(old: str, new: str) -> tuple[str, str]:
    """Both addresses up to the first slash of the ending that they share."""
    shared = common_start([old[::-1], new[::-1]])[::-1]
    length = len(shared.partition("/")[2])
    return old[: len(old) - length], new[: len(new) - length]
