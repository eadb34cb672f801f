"""A webhook for subscriptions."""

import json
import re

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
        return sorted(int(n) for message in self.messages for n in re.findall(r"Notice (\d+)", message["message"]))
