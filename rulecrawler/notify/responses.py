"""Watches what targets answer. Apprise tells only whether it thinks that a message went out, and can be wrong.

This changes requests and smtplib for the whole process, so it is for a send worker's process alone.
"""

import smtplib
import ssl
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from email.utils import parseaddr
from http import HTTPStatus
from typing import Any

import requests

from rulecrawler.core.urls.address_ranges import is_forbidden
from rulecrawler.core.urls.identity import digest
from rulecrawler.notify.message import DeliveryStatus

Refusal = tuple[DeliveryStatus, str]


@dataclass
class Seen:
    """What has happened to the present message."""

    response: requests.Response | None = None  # the first that was no success, or else the last
    refusal: Refusal | None = None  # the first that came as a success
    reached: set[str] = field(default_factory=set)  # recipients
    refused: dict[str, int] = field(default_factory=dict)  # a mail's recipients, with the server's codes
    mail_error: smtplib.SMTPResponseException | None = None
    mail_fault: str = ""  # why the server was not reached, or the login failed
    is_forbidden: bool = False  # its address is


class Watcher:
    """`before` is called before each HTTP request, and `refusal_in` judges each answer that looks like a success."""

    def __init__(
        self,
        before: Callable[[requests.PreparedRequest], None],
        refusal_in: Callable[[requests.Response], Refusal | None],
    ) -> None:
        self.seen = Seen()
        self._before, self._refusal_in = before, refusal_in
        self._watch_http()
        self._watch_mail()
        for step in ("connect", "starttls", "login"):
            self._watch_mail_step(step)
        sys.addaudithook(self._guard_connections)

    def _watch_http(self) -> None:
        send, is_redirect = requests.Session.send, False

        def watched(session: requests.Session, request: requests.PreparedRequest, **options: Any) -> requests.Response:
            nonlocal is_redirect
            if is_redirect:
                return send(session, request, **options)
            self._before(request)
            if self.seen.response:  # a failure is falsy, and stays
                self.seen.response = None
            is_redirect = True
            try:
                return self._noted(send(session, request, **options))
            finally:
                is_redirect = False

        setattr(requests.Session, "send", watched)  # noqa: B010

    def _noted(self, response: requests.Response) -> requests.Response:
        """Apprise must see a refusal as a failure, or it would count the part or the recipient as done."""
        refusal = _lost_in_a_redirect(response) or (self._refusal_in(response) if response.ok else None)
        if refusal:
            self.seen.refusal = self.seen.refusal or refusal
            response.status_code = HTTPStatus.BAD_REQUEST
        if self.seen.response is None:
            self.seen.response = response
        return response

    def _watch_mail(self) -> None:
        """Also leaves out the recipients who have the mail already."""
        sendmail = smtplib.SMTP.sendmail

        def watched(smtp: smtplib.SMTP, sender: str, recipients: Sequence[str], message: str) -> dict[str, Any]:
            addresses = [address for one in recipients if (address := parseaddr(one)[1]) not in self.seen.reached]
            try:
                refused = sendmail(smtp, sender, addresses, message) if addresses else {}
            except smtplib.SMTPRecipientsRefused as error:
                self.seen.refused |= {address: code for address, (code, _) in error.recipients.items()}
                raise
            except smtplib.SMTPResponseException as error:
                self.seen.mail_error = error
                raise
            self.seen.reached |= set(addresses) - set(refused)
            self.seen.refused |= {address: code for address, (code, _) in refused.items()}
            return refused

        setattr(smtplib.SMTP, "sendmail", watched)  # noqa: B010

    def _watch_mail_step(self, name: str) -> None:
        """Wraps a method of smtplib to note its true error, which Apprise would report as a connection error."""
        step = getattr(smtplib.SMTP, name)

        def watched(*arguments: Any, **options: Any) -> Any:
            try:
                return step(*arguments, **options)
            except OSError as error:
                self.seen.mail_fault = _mail_fault(name, error)
                raise

        setattr(smtplib.SMTP, name, watched)

    def _guard_connections(self, event: str, arguments: tuple[Any, ...]) -> None:
        """An audit hook that refuses link-local addresses. It sees each connection, also after a redirect."""
        if event == "socket.connect" and is_forbidden(str(arguments[1][0])):
            self.seen.is_forbidden = True
            raise PermissionError("a link-local address")


def _mail_fault(step: str, error: OSError) -> str:
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return f"the server refuses the user or the password ({error.smtp_code})"
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"the server's certificate is not trusted: {error.verify_message}"
    if isinstance(error, smtplib.SMTPNotSupportedError) and step == "starttls":
        return "the server offers no STARTTLS; try port 465, or mailto:// to send in the clear"
    return f"{'the connection' if step == 'connect' else step} failed: {error.strerror or error}"


def _lost_in_a_redirect(response: requests.Response) -> Refusal | None:
    if not response.history or not response.history[0].request.body or response.request.body:
        return None
    statuses = ", ".join(str(hop.status_code) for hop in response.history)
    return (
        DeliveryStatus.TARGET_DOWN,
        f"it redirects ({statuses}), which drops the message; give the address that it leads to",
    )


def watch_recipients(plugin: Any, seen: Seen) -> None:
    """For a target with several chats or topics: notes who gets the message, and leaves out who had it before.

    Apprise's plugins keep such a list for their own retries. It holds digests, since a recipient may be a token.
    """
    earlier = frozenset(seen.reached)

    def is_delivered(recipient: object, per_message: bool = False) -> bool:
        return digest(repr(recipient)) in earlier or type(plugin).is_delivered(plugin, recipient, per_message)

    def mark_delivered(recipient: object, per_message: bool = False) -> None:
        type(plugin).mark_delivered(plugin, recipient, per_message)
        if type(recipient) is not object:  # which stands for a whole piece of the message
            seen.reached.add(digest(repr(recipient)))

    plugin.is_delivered, plugin.mark_delivered = is_delivered, mark_delivered
