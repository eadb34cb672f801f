"""One target, through Apprise."""

import logging
import re
import smtplib
import warnings
from typing import Any
from urllib.parse import unquote

import apprise
import requests
from apprise import NotifyFormat
from apprise.conversion.format import CONVERTERS
from apprise.utils.parse import is_email, parse_url

from rulecrawler.core.errors import BadColumn
from rulecrawler.core.i18n import Phrase
from rulecrawler.core.text.secrecy import MASK
from rulecrawler.notify.limits import LIMITS, ServiceLimits, pasted_webhook
from rulecrawler.notify.message import SEND_SECONDS, Channel, DeliveryStatus, Message, Receipt, Style, Turn
from rulecrawler.notify.responses import Refusal, Seen, Watcher, watch_recipients
from rulecrawler.notify.targets import as_json_webhook, with_quoted_password

_CONNECT_SECONDS = 15
_WIDEST_IN_BYTES, _WIDEST_ESCAPED = 4, 12  # one character, in UTF-8 and in JSON
_SHORT_PART = 8  # characters; a shorter part of a target is masked only where it stands as a word
_ABOUT_THE_CONTENT = {400, 413, 414, 415, 422}  # HTTP statuses
_ABOUT_THE_TARGET = {401, 404, 405, 410, 429, 502, 503, 504}
_FIRST_LASTING_SMTP_ERROR, _MAIL_TOO_LARGE = 500, 552
_SMTP_OVER_TLS = 465
_RECIPIENT = re.compile(r'(?:"[^"]*"|[^,;@])*(?:@[^\s,;]*)?')
_DROPPED = re.compile(r"(?m)^(?:Dropped|Dropping|Ignoring) (invalid .*?)(?: specified)?\.?$")  # Apprise's warnings

for _library in ("apprise", "urllib3"):  # their debug records quote the target
    logging.getLogger(_library).propagate = False
    logging.getLogger(_library).addHandler(logging.NullHandler())
with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # its mail plugin imports imghdr
    apprise.Apprise.instantiate("json://localhost")  # loads the plugins


class Service:
    def __init__(self, target: str) -> None:
        """Contacts nobody. Raises BadColumn."""
        target = with_quoted_password(target)
        pasted = pasted_webhook(target)
        asset = apprise.AppriseAsset(async_mode=False)
        self._target = target
        with apprise.LogCapture(level=logging.WARNING, fmt="%(message)s") as log:
            plugin = apprise.Apprise.instantiate(pasted.target if pasted else target, asset=asset)
            if plugin is None and (webhook := as_json_webhook(target)):
                plugin = apprise.Apprise.instantiate(webhook, asset=asset)
            dropped = _DROPPED.findall(log.getvalue())
        if plugin is None and is_email(target) and "://" not in target:
            advice = Phrase("choose Mail in the console, or write mailtos://USER:PASSWORD@SERVER?to=ADDRESS")
            raise BadColumn("target", Phrase("a mail address needs a server that sends to it; {0}", advice))
        if plugin is None:
            raise BadColumn("target", Phrase("it is not a URL that Apprise can use, such as jsons://example.org/hook"))
        self._plugin: Any = plugin
        if pasted:
            setattr(plugin, pasted.attribute, pasted.address)
        self._name = type(self._plugin).__name__
        self._is_mail = self._name == "NotifyEmail"
        self._limits = LIMITS.get(self._name, ServiceLimits())
        self._adjust()
        if self._is_mail:
            self.bad_recipients = "; ".join(f"'{one}' is no mail address" for one in _no_mail_addresses(target))
        else:
            self.bad_recipients = _without_parts_of(target, "; ".join(dropped))
        self.channel = Channel(
            self._style(),
            self._limits.most_bytes or self._plugin.body_maxlen,
            self._plugin.body_max_line_count,
            self._limits.most_escaped,
            takes_data=self._name == "NotifyJSON",
        )
        self._own_extras = getattr(self._plugin, "payload_extras", {})

    def _adjust(self) -> None:
        """Apprise's own time-outs are 4 s, after which a slow target would get the message again at every run."""
        plugin = self._plugin
        if not re.search(r"(?i)[?&]rto=", self._target):
            plugin.socket_read_timeout = SEND_SECONDS
        if not re.search(r"(?i)[?&]cto=", self._target):
            # Mail has only this time-out, also for the server's answers.
            plugin.socket_connect_timeout = SEND_SECONDS if self._is_mail else _CONNECT_SECONDS
        if self._is_mail and plugin.port == _SMTP_OVER_TLS and not re.search(r"(?i)[?&]mode=", self._target):
            plugin.secure, plugin.secure_mode = True, "ssl"
        if self._limits.pause:
            plugin.request_rate_per_sec = 0  # see `turn_for`
        if self._limits.most_bytes and isinstance(type(plugin).body_maxlen, property):  # it depends on the options
            self._limits = self._limits._replace(most_bytes=min(self._limits.most_bytes, plugin.body_maxlen))
            plugin.__class__ = type(self._name, (type(plugin),), {"body_maxlen": self._limits.most_bytes})
        if self._name == "NotifyDingTalk":  # Apprise escapes the signature, and then requests does so again
            sign = plugin.get_signature
            plugin.get_signature = lambda: tuple(map(unquote, sign()))
        plugin.overflow_mode = apprise.OverflowMode.SPLIT  # for a single alert that is too long

    def _style(self) -> Style:
        if self._is_mail:
            return "mail" if self._plugin.resolve_format(NotifyFormat.HTML) == NotifyFormat.HTML else "plain mail"
        return self._plugin.resolve_format(NotifyFormat.TEXT).value

    def turn_for(self, request: requests.PreparedRequest) -> Turn | None:
        return self._limits.turn_for(request.url or "", str(request.body)) if self._limits.pause else None

    def send(self, message: Message, watcher: Watcher) -> Receipt:
        seen = watcher.seen = Seen(reached=set(message.reached))
        said: list[str] = []
        self._prepare_for(message)
        if (len(self._plugin) > 1 or self.bad_recipients) and not self._is_mail:
            watch_recipients(self._plugin, seen)
        is_out = apprise.Apprise([self._plugin]).notify(
            self._within_lines(message.body),
            message.title,
            body_format={"mail": "html", "plain mail": "text"}.get(self.channel.style, self.channel.style),
            log_callback=lambda entry, *_: said.append(str(entry.message)),
        )
        status, cause = seen.refusal or ((DeliveryStatus.TAKEN, "") if is_out and not seen.refused else _failure(seen))
        has_failed = seen.refusal or seen.refused or seen.mail_error or not seen.reached
        if self.bad_recipients and not has_failed:  # the message waits until they are corrected
            status, cause = DeliveryStatus.RECIPIENTS_REFUSED, self.bad_recipients
        if status is DeliveryStatus.TAKEN:
            return Receipt(status)
        cause = cause or "; ".join(dict.fromkeys(said)) or "it failed, and gave no reason"
        if status is not DeliveryStatus.RECIPIENTS_REFUSED:  # the operator needs to know a mail's refused addresses
            cause = _without_parts_of(self._target, cause)
        if seen.reached > message.reached:
            status = DeliveryStatus.RECIPIENTS_REFUSED
        return Receipt(status, f"{self._plugin.service_name}: {cause}", frozenset(seen.reached))

    def _prepare_for(self, message: Message) -> None:
        if most_bytes := self._limits.most_bytes:
            self._plugin.body_maxlen = most_bytes if self.channel.fits(message) else self._characters_that_fit()
        if self.channel.takes_data:
            self._plugin.payload_extras = {**message.data, **self._own_extras}
        if message.text_part:  # the one that Apprise derives from the HTML has no links
            CONVERTERS[NotifyFormat.HTML, NotifyFormat.TEXT] = lambda _html: message.text_part

    def _characters_that_fit(self) -> int:
        """Whichever they are, since Apprise splits by characters."""
        characters = self._limits.most_bytes // _WIDEST_IN_BYTES
        return min(characters, self._limits.most_escaped // _WIDEST_ESCAPED or characters)

    def _within_lines(self, body: str) -> str:
        """Apprise would cut off the lines beyond a service's limit."""
        return " ".join(body.split()) if 0 < self.channel.most_lines <= body.count("\n") else body

    def refusal_in(self, response: requests.Response) -> Refusal | None:
        """Some services refuse with HTTP 200, which is all that Apprise looks at."""
        if not self._limits.error_keys:
            return None
        code_key, words_key = self._limits.error_keys
        try:
            answer = response.json()
            given = answer.get(code_key)
            code = not given if isinstance(given, bool) else int(given or 0)
        except (ValueError, TypeError, AttributeError):
            return DeliveryStatus.TARGET_DOWN, "the answer is not the service's own"
        if not code:
            return None
        return self._limits.status_of(code), f"refused with {code_key} {given}: {answer.get(words_key)}"


def _failure(seen: Seen) -> Refusal:
    """The outcome of a message that Apprise says has failed, and the cause where we know it better."""
    if seen.is_forbidden:
        advice = "to allow it, set RULECRAWLER_ALLOW_NETWORKS"
        return DeliveryStatus.TARGET_DOWN, f"its address is link-local, where clouds keep their keys; {advice}"
    if seen.mail_fault:
        return DeliveryStatus.TARGET_DOWN, seen.mail_fault
    if error := seen.mail_error:
        is_lasting = isinstance(error, smtplib.SMTPDataError) and error.smtp_code >= _FIRST_LASTING_SMTP_ERROR
        is_lasting |= error.smtp_code == _MAIL_TOO_LARGE  # also at MAIL FROM, which announces the size
        words = error.smtp_error.decode(errors="replace") if isinstance(error.smtp_error, bytes) else error.smtp_error
        return (
            DeliveryStatus.CONTENT_REFUSED if is_lasting else DeliveryStatus.TARGET_DOWN,
            f"refused with {error.smtp_code} {words}",
        )
    if seen.refused:
        refusals = ", ".join(f"{address} ({code})" for address, code in seen.refused.items())
        return DeliveryStatus.RECIPIENTS_REFUSED, f"the server refuses {refusals}"
    if seen.response is None or seen.response.status_code in _ABOUT_THE_TARGET:
        return DeliveryStatus.TARGET_DOWN, ""
    return (
        DeliveryStatus.CONTENT_REFUSED if seen.response.status_code in _ABOUT_THE_CONTENT else DeliveryStatus.REFUSED,
        _own_error(seen.response),
    )


def _own_error(response: requests.Response) -> str:
    """The reason that a service such as Slack gives under HTTP 200."""
    found = response.ok and re.search(r'"error": ?"([^"]{1,200})"', response.text)
    return f"refused with {found[1]}" if found else ""


def _no_mail_addresses(target: str) -> list[str]:
    """The recipients that Apprise would pass over in silence."""
    parts = parse_url(target, verify_host=False)
    lists = [*(parts["qsd"].get(name, "") for name in ("to", "cc", "bcc")), *(parts["fullpath"] or "").split("/")]
    written = (one.strip() for text in lists for one in _RECIPIENT.findall(unquote(text)))
    return [one for one in written if one and not is_email(one)]


def _without_parts_of(target: str, text: str) -> str:
    """Any part of a target may be a token, the host included."""
    written = re.split(r"[/:@?&=]", target.partition("://")[2])
    parts = {part for one in written for part in (one, unquote(one)) if len(part) > 2}
    for part in sorted(parts, key=len, reverse=True):
        pattern = re.escape(part)
        if len(part) < _SHORT_PART:
            pattern = rf"(?i)(?<![a-z0-9]){pattern}(?![a-z0-9])"
        text = re.sub(pattern, MASK, text)
    return text
