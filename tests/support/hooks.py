"""Targets for subscriptions: a webhook and a mail server."""

import email.policy
import json
import re
from email import message_from_bytes

from aiosmtpd.controller import Controller

from tests.support.postgres import free_port
from tests.support.web import Reply


class Hook:
    def __init__(self, site, path="/hook/TOKEN123", scheme="json"):
        self.messages, self.status = [], 200
        self.target = site.url(path).replace("http", scheme)
        site[path] = self._receive

    def _receive(self, request):
        if self.status == 200:
            self.messages.append(json.loads(request.body))
        return Reply("{}", self.status)

    def numbers(self):
        """Of the `web.board` notices announced so far."""
        return numbers_in(message["message"] for message in self.messages)


class Mailbox(list):
    """A real SMTP server. It holds each mail's recipients and message; `refusals` are its answers by address."""

    def __init__(self, port=None, **options):
        self.refusals = {}
        self._server = Controller(self, "127.0.0.1", port or free_port(), server_hostname="localhost", **options)
        self._server.start()
        self.port = self._server.port
        self.target = f"mailto://127.0.0.1:{self.port}?from=crawler@example.org"

    def close(self):
        self._server.stop()

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, _server, _session, envelope):
        self.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=email.policy.default)))
        return "250 OK"

    def numbers(self, address):
        """Of the notices that this recipient has been sent."""
        texts = (mail.get_body(["plain"]).get_content() for recipients, mail in self if address in recipients)
        return numbers_in(texts)


def numbers_in(texts):
    return sorted(int(number) for text in texts for number in re.findall(r"Notice (\d+)", text))
