"""The language of a page, as far as reading its dates depends on it."""

import re

from rulecrawler.core.page import Page
from rulecrawler.dates.normal_form import language_by_script

_HEAD = 4000  # characters in which a page declares its language
_SAMPLE = 20_000
_DECLARED = re.compile(
    r"""<(?:html|body|feed|rss)\b[^<>]{0,1000}?\blang\s*=\s*["']?|<(?:dc:)?language>\s*"""
    r"""|<meta\b[^<>]{0,100}?(?:content-language|og:locale)[^<>]{0,100}?content\s*=\s*["']?""",
    re.I,
)
_CODE = re.compile(r"[A-Za-z]{2,3}(?![A-Za-z])")
_CHINESE = re.compile("[\u4e00-\u9fff]{2}")


def language_of(page: Page, sample: str | None = None) -> str:
    """Such as `hr`, or empty. Many templates say `en` whatever they hold, so the letters of `sample` overrule that."""
    declaration = _DECLARED.search(page.text, 0, _HEAD)
    code = _CODE.match(page.text, declaration.end()) if declaration else None
    code = code or _CODE.match(page.headers.get("content-language", ""))
    declared = code[0].lower() if code else ""
    if declared not in ("", "en"):
        return declared
    sample = (page.text if sample is None else sample)[:_SAMPLE]
    return language_by_script(sample) or ("zh" if _CHINESE.search(sample) else declared)
