"""A list that only members see: a login form with a token, a session cookie, and two pages."""

import json
import secrets
from urllib.parse import parse_qsl

from tests.support.web import Reply, board, redirect

CORE = "correcthorse"  # the part of the password that looks the same however it is escaped
PASSWORD = f'{CORE} &+"é'


class MembersArea:
    """Its `steps` log in with `{secret:PW}`."""

    steps = json.dumps([{"open": "/login"}, {"click": "#go", "fill": {"user": "ann", "password": "{secret:PW}"}}])

    def __init__(self, site):
        self.password, self.action = PASSWORD, "/login"
        self.refusal = None  # the answer to a wrong password; the default is the form again
        self.logins, self.refused = 0, []
        self._token, self._session = secrets.token_hex(), secrets.token_hex()
        site["/login"], site["/home"] = self._log_in, "<p>Welcome</p>"
        site["/list"] = self._for_members(board(3, 2, more="<a class=next href=/list2>Next</a>"))
        site["/list2"] = self._for_members(board(1))
        for number in (1, 2, 3):
            site[f"/item/{number}"] = self._for_members(f"<p>The text of notice {number}.</p>")

    def _log_in(self, request):
        if request.method == "POST":
            self.logins += 1
            wanted = {"token": self._token, "user": "ann", "password": self.password}
            if dict(parse_qsl(request.body.decode())) == wanted:
                return redirect("/home", **{"Set-Cookie": f"session={self._session}; Path=/; HttpOnly"})
            if self.refusal:
                return self.refusal
        fields = (
            f"<input type=hidden name=token value={self._token}><input name=user><input type=password name=password>"
        )
        return Reply(f"<form method=post action='{self.action}'>{fields}<button id=go>Log in</button></form>")

    def _for_members(self, page):
        def answer(request):
            if self._session in request.headers.get("cookie", ""):
                return page
            self.refused.append(request.path)
            return redirect("/login")

        return answer
