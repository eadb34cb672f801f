"""A `<meta>` refresh that amounts to a redirect."""

from w3lib.html import get_meta_refresh

from rulecrawler.core.errors import RunFailure
from rulecrawler.core.page import Page
from rulecrawler.core.urls import join


def refresh_target(page: Page, seconds: float) -> str | None:
    """The other page to which this one sends the browser in less than that time."""
    if page.status != 200 or b"refresh" not in page.body[:4096].lower():
        return None
    try:
        delay, target = get_meta_refresh(page.text[:4096], page.url, ignore_tags=("script", "noscript"))
    except (RunFailure, ValueError):
        return None
    target = join(page.url, target) if target and delay is not None and delay < seconds else None
    return target if target and target.partition("#")[0] != page.url.partition("#")[0] else None
