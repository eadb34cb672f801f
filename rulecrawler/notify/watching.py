"""Watches what targets answer. Apprise tells only whether it thinks that a message went out, and can be wrong.

This changes requests and smtplib for the whole process, so it is for a courier's process alone.
"""

import smtplib
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from email.utils import parseaddr
from ipaddress import ip_address
from typing import Any

import requests

from rulecrawler.core.identity import digest


@dataclass
class Seen:
    """What has happened to the present message."""

    response: requests.Response | None = None  # the last
    reached: set[str] = field(default_factory=set)  # recipients
    refused: dict[str, int] = field(default_factory=dict)  # a mail's recipients, with the server's codes
    mail_error: smtplib.SMTPResponseException | None = None
    is_forbidden: bool = False  # its address is


class Watcher:
    def __init__(self, refuses_link_local: bool) -> None:
        self.seen = Seen()
        self._watch_http()
        self._watch_mail()
        if refuses_link_local:
            sys.addaudithook(self._guard_connections)

    def _watch_http(self) -> None:
        send = requests.Session.send

        def watched(session: requests.Session, request: requests.PreparedRequest, **options: Any) -> requests.Response:
            self.seen.response = None
            self.seen.response = response = send(session, request, **options)
            return response

        setattr(requests.Session, "send", watched)  # noqa: B010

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

    def _guard_connections(self, event: str, arguments: tuple[Any, ...]) -> None:
        """It is asked after names are resolved, and again for each redirect."""
        if event == "socket.connect" and is_link_local(arguments[1]):
            self.seen.is_forbidden = True
            raise PermissionError("a link-local address")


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


def is_link_local(socket_address: Any) -> bool:
    try:
        address = ip_address(socket_address[0])
    except ValueError:
        return False
    return (getattr(address, "ipv4_mapped", None) or address).is_link_local
