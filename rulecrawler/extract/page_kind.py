"""A page's signature, which tells an empty list from a login, error or other page."""

import json
import re
from typing import NamedTuple

from rulecrawler.core.page import Page
from rulecrawler.core.text.clean import text_of_html
from rulecrawler.core.urls.identity import digest
from rulecrawler.extract.rows.unmatched import ANCHOR

_NAMES = [re.compile(rf"<{tag}(?:\s[^<>]{{0,500}})?>(.{{0,2000}}?)</{tag}", re.S) for tag in ("(?i:title)", "[hH]1")]
_PASSWORD = re.compile(r"""<input\b[^<>]{0,500}type\s*=\s*["']?password""", re.I)
_WORD = re.compile(r"[^\W\d_]+")
_OUTCOME_KEY = re.compile(r"(?i)(?:err(?:or)?_?|status_?|ret_?|result_?)?code|status|success|ok|errors?|errno|state")
_SHORT_PAGE = 2000  # characters, up to which all of a page with no heading counts as its heading
_WORDS_KEPT = 24
# Words are only further evidence: the comparison of frames works in any language.
_ERROR_HEADING = re.compile(
    r"(?i)(?:under|for|scheduled|undergoing|site|system) maintenance|maintenance mode|^maintenance$|be (?:right )?back"
    r"|temporarily (?:unavailable|offline|down|closed)|service unavailable|page not found|too many requests"
    r"|^error$|^(?:error )?(?:40[134]|429|50\d)\b|just a moment|session (?:has )?(?:expired|timed out)"
    r"|access denied|^(?:please )?(?:log|sign) ?[io]n\b|login required|wartungs(?:arbeiten|modus)|^anmeld|^connexion$"
    r"|en maintenance|en mantenimiento|em manutenção|iniciar sesión|технические работы|^вход|^авторизация"
    r"|维护中|維護中|系统维护|网站维护|正在维护|^(?:用户|请|请先)?登录$|身份认证|页面不存在|过于频繁|系统繁忙"
    r"|メンテナンス中|^ログイン|점검 ?중|^로그인"
)
ASKS_TO_LOG_IN = re.compile(
    r"(?i)please (?:log|sign) ?in|(?:log|sign) ?in (?:to (?:view|read|see|continue|access|your)|required)"
    r"|请先?登录|登录后(?:查看|访问)|[統统]一身份"
)
_TAG_AND_CLASS = re.compile(r"""<(\w{1,20})(?:\s[^<>]{0,300}?\bclass\s*=\s*["']?([^"'<>]{0,100}))?""")
_BYTES_LOOKED_AT = 500_000
_FIRST_ERROR_STATUS = 400


class PageSignature(NamedTuple):
    words: str = ""  # of its title and heading; of JSON, how it says that all is well
    asks_password: bool = False
    is_error_page: bool = False  # its words are those of a maintenance, error or login page

    def is_like(self, usual: "PageSignature") -> bool:
        """A later page may add to the usual words, as in "Notices, page 2"."""
        is_worse = self.asks_password > usual.asks_password or self.is_error_page > usual.is_error_page
        ours, theirs = set(self.words.split()), set(usual.words.split())
        return not is_worse and theirs <= ours and bool(theirs or not ours)


def signature_of(page: Page) -> PageSignature:
    text = page.text
    if text.lstrip()[:1] == "{" and (outcome := _outcome_of(text)) is not None:
        return PageSignature(outcome)
    names = [text_of_html(found[1]) for pattern in _NAMES if (found := pattern.search(text)) and "<a " not in found[1]]
    words = dict.fromkeys(word for name in names for word in _WORD.findall(name.casefold())[:_WORDS_KEPT])
    if not names and len(text) < _SHORT_PAGE and "<a" not in text:
        names = [text_of_html(text)]
    may_ask = "assword" in text or "ASSWORD" in text
    return PageSignature(" ".join(words), may_ask and bool(_PASSWORD.search(text)), any(map(is_error_page, names)))


def count_links(page: Page) -> int:
    return page.text.count("href") + page.text.count("HREF")


def is_error_page(heading: str) -> bool:
    """Whether a maintenance, error or login page gives itself away by this heading."""
    return bool(_ERROR_HEADING.search(heading))


def _outcome_of(text: str) -> str | None:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return None
    outcomes = [f"{key}={value!s:.20}" for key, value in document.items() if _OUTCOME_KEY.fullmatch(key) and value]
    has_room_for_rows = any(isinstance(value, list | dict | None) or value == 0 for value in document.values())
    return "".join(",".join([*outcomes[:_WORDS_KEPT], str(has_room_for_rows)]).split())


def page_mark(page: Page) -> str:
    """It changes with the page's markup and its links' words, but not with a counter, a clock or a token."""
    if page.status >= _FIRST_ERROR_STATUS:
        return str(page.status)
    source = page.body[:_BYTES_LOOKED_AT].decode("latin-1")  # it is only compared
    markup = sorted(set(_TAG_AND_CLASS.findall(source)))
    if not markup:
        return digest(re.sub(r"\d+", "", source))
    return digest(repr((markup, [words for _, words in ANCHOR.findall(source)])))
