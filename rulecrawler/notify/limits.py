"""Corrects Apprise's idea of some services' limits and addresses."""

import re
from typing import NamedTuple
from urllib.parse import parse_qs, quote, urlsplit

from rulecrawler.core.urls.identity import digest
from rulecrawler.notify.message import DeliveryStatus, Turn

_CHAT = re.compile(r'"(?:chat_id|channel)": ?"?([^",}]+)')
_TWENTY_A_MINUTE = 3.1  # seconds between messages


class ServiceLimits(NamedTuple):
    most_bytes: int = 0  # where Apprise counts characters, or has another number
    most_escaped: int = 0  # see `Channel`
    pause: float = 0  # seconds between messages to one robot or chat
    pause_in_groups: float = 0  # the same for a Telegram chat whose id is negative or a channel's name
    error_keys: tuple[str, str] | None = None  # of the code and the words with which it refuses under HTTP 200
    content_codes: frozenset[int] = frozenset()  # the message is too long, or its words are not allowed
    target_codes: frozenset[int] = frozenset()  # the token is wrong, or messages come too fast

    def turn_for(self, url: str, body: str) -> Turn:
        """The robot or chat that a request goes to, whichever subscription sends it, and the pause that it needs."""
        parts = urlsplit(url)
        tokens = [parse_qs(parts.query).get(name) for name in ("key", "access_token")]
        chat = _CHAT.search(body)
        is_group = chat and chat[1].startswith(("-", "@"))
        recipient = digest(repr([parts.netloc, parts.path.rstrip("/"), tokens, chat and chat[1]]))
        return Turn(recipient, (is_group and self.pause_in_groups) or self.pause)

    def status_of(self, code: object) -> DeliveryStatus:
        if code in self.content_codes:
            return DeliveryStatus.CONTENT_REFUSED
        return DeliveryStatus.TARGET_DOWN if code in self.target_codes else DeliveryStatus.REFUSED


_FEISHU = ServiceLimits(pause=0.65, error_keys=("code", "msg"), target_codes=frozenset({11232}))  # 100 a minute
# By the name of Apprise's class.
LIMITS = {
    "NotifyDingTalk": ServiceLimits(
        most_bytes=19_000,
        pause=_TWENTY_A_MINUTE,
        error_keys=("errcode", "errmsg"),
        content_codes=frozenset({430101, 430102, 430103, 430104, 460101}),
        target_codes=frozenset({-1, 130101, 300001, 300005, 400101, 400102, 410100}),
    ),
    "NotifyWeComBot": ServiceLimits(
        most_bytes=2048,
        pause=_TWENTY_A_MINUTE,
        error_keys=("errcode", "errmsg"),
        content_codes=frozenset({40058, 45002}),
        target_codes=frozenset({-1, 45009, 93000}),
    ),
    "NotifyFeishu": _FEISHU,
    "NotifyLark": _FEISHU,
    "NotifyTelegram": ServiceLimits(pause=1.05, pause_in_groups=_TWENTY_A_MINUTE),
    "NotifySlack": ServiceLimits(
        most_bytes=6000, pause=1.05
    ),  # it cuts an attachment at 8,000 characters, escapes included
    "NotifyPushDeer": ServiceLimits(error_keys=("code", "error")),
    "NotifyQQ": ServiceLimits(error_keys=("success", "reason")),
    "NotifyNtfy": ServiceLimits(most_bytes=4096, most_escaped=7500),  # Apprise would send a longer one as a file
    "NotifyEmail": ServiceLimits(most_bytes=1_000_000),
}


class Pasted(NamedTuple):
    """A robot's webhook, as DingTalk, WeCom or Feishu shows it."""

    target: str  # the same for Apprise
    attribute: str  # of Apprise's service: where it posts to
    address: str  # which may be a private installation's


def pasted_webhook(url: str) -> Pasted | None:
    """`&secret=SEC...` gives a DingTalk robot its signing key. Further parameters are Apprise's."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    if parts.scheme not in ("http", "https"):
        return None
    if robot := re.fullmatch(r"/open-apis/bot/v2/hook/([\w-]+)/?", parts.path):
        return Pasted(f"feishu://{robot[1]}/", "notify_url", parts._replace(query="", fragment="").geturl())
    for path, name, scheme, attribute in (
        ("/robot/send", "access_token", "dingtalk", "notify_url"),
        ("/cgi-bin/webhook/send", "key", "wecombot", "api_url"),
    ):
        if parts.path.rstrip("/").endswith(path) and (values := parse_qs(parts.query).get(name)):
            token = quote(values[0].rstrip("/"), safe="")
            address = parts._replace(query=f"{name}={token}", fragment="").geturl()
            others = "&".join(one for one in parts.query.split("&") if not one.startswith(f"{name}="))
            return Pasted(f"{scheme}://{token}/?{others}".rstrip("?"), attribute, address)
    return None
