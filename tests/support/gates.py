"""Sites that keep their board behind a session, a form or a script, and refuse whoever doesn't come that way."""

import datetime as dt
import json
import secrets
from http.cookies import SimpleCookie
from urllib.parse import parse_qsl

from tests.support.web import Reply, redirect

PER_PAGE = 8
SUBJECTS = "harbour dues,mooring buoys,the ferry pier,winter dredging,the fuel dock,pilot fees,crane safety".split(",")


def title(number):
    return f"Notice to mariners {number} on {SUBJECTS[number % len(SUBJECTS)]}"


def day(number):
    return dt.date(2024, 1, 1) + dt.timedelta(number - 700)


def as_json(data):
    return Reply(json.dumps(data), headers={"Content-Type": "application/json"})


class Harbour:
    """An open board at /list, whose notices are numbered from 701. A subclass overrides `board` and `other`."""

    def __init__(self):
        self.newest, self.sessions = 720, {}

    def move_on(self):
        """Two notices are posted, and all sessions end."""
        self.newest += 2
        self.sessions.clear()

    def items(self, site):
        return sorted((title(n), site.url(f"/notice/{n}.html"), str(day(n))) for n in range(701, self.newest + 1))

    def numbers(self, page):
        return list(range(self.newest, 700, -1))[(page - 1) * PER_PAGE : page * PER_PAGE]

    def rows(self, page):
        row = '<li><a href="/notice/{}.html">{}</a> <time>{}</time></li>'
        return "".join(row.format(n, title(n), day(n)) for n in self.numbers(page))

    def records(self, page):
        return [{"noticeId": n, "subject": title(n), "posted": str(day(n))} for n in self.numbers(page)]

    def page(self, content, heading="Notices"):
        menu = '<nav><a href="/">Home</a> <a href="/list">Notices</a></nav>'
        return (
            f"<!doctype html><title>{heading} | Port of Example</title>{menu}<main><h1>{heading}</h1>{content}</main>"
        )

    def listing(self, page, pager=None):
        link = f'<a rel="next" href="/list?page={page + 1}">Next</a>' if self.numbers(page + 1) else ""
        return self.page(
            f'<ul id="notices">{self.rows(page)}</ul><p class="pages">{link if pager is None else pager}</p>'
        )

    def board(self, visit):
        return self.listing(int(visit.values.get("page", 1)))

    def other(self, visit):
        return self.page("<p>Welcome to the port.</p>", "Home") if visit.path == "/" else Reply(status=404)

    def served_by(self, site):
        site.pages = self
        return self

    def get(self, _target, _default):
        """As `Site.pages`."""
        return self._answer

    def _answer(self, request):
        visit = FetchSession(request, self.sessions)
        answer = self.board(visit) if visit.path == "/list" else self.other(visit)
        reply = answer if isinstance(answer, Reply) else Reply(answer)
        if visit.session:
            self.sessions[visit.key] = visit.session
            reply.headers["Set-Cookie"] = f"visit={visit.key}; Path=/"
        return reply


class FetchSession:
    """One request, with its parameters and its session, which begins when something is put into it."""

    def __init__(self, request, sessions):
        self.path, _, query = request.path.partition("?")
        self.headers, self.is_post, body = request.headers, request.method == "POST", request.body.decode()
        self.values = dict(parse_qsl(query)) | (json.loads(body) if body.startswith("{") else dict(parse_qsl(body)))
        cookie = SimpleCookie(request.headers.get("cookie", "")).get("visit")
        self.key = cookie.value if cookie and cookie.value in sessions else secrets.token_hex(8)
        self.session = sessions.get(self.key, {})

    def token(self, meaning=True):
        token = secrets.token_hex(12)
        self.session[token] = meaning
        return token


class NeedsSession(Harbour):
    def board(self, visit):
        return super().board(visit) if visit.session else redirect("/")

    def other(self, visit):
        if visit.path == "/":
            visit.token()
        return super().other(visit)


class NeedsReferer(NeedsSession):
    def board(self, visit):
        return super().board(visit) if visit.session and "referer" in visit.headers else Reply("No", 403)


class Login(Harbour):
    PASSWORD = "tide & time"

    def board(self, visit):
        return super().board(visit) if visit.session.get("user") else redirect("/login")

    def other(self, visit):
        if visit.values.get("key") in visit.session and visit.values.get("password") == self.PASSWORD:
            visit.session["user"] = visit.values["user"]
            return redirect("/")
        form = f"""<form method="post" action="/login"><input type="hidden" name="key" value="{visit.token()}">
            <input name="user"><input type="password" name="password"><button>Log in</button></form>"""
        return self.page(form, "Log in") if visit.path == "/login" else super().other(visit)


class Disclaimer(Harbour):
    def board(self, visit):
        if visit.is_post and visit.values.get("read") == "yes" and visit.values.get("key") in visit.session:
            visit.session["agreed"] = "weiter" in visit.values
        if visit.session.get("agreed"):
            return super().board(visit)
        form = f"""<form method="post"><input type="hidden" name="key" value="{visit.token()}">
            <label><input type="checkbox" name="read" value="yes"> Ich stimme den Bedingungen zu</label>
            <input type="submit" name="abbruch" value="Ablehnen"> <input type="submit" name="weiter" value="Weiter">
            </form>"""
        return self.page(f"<p>Alle Angaben ohne Gewähr.</p>{form}", "Nutzungsbedingungen")


class SearchForm(Harbour):
    def board(self, visit):
        if visit.values.get("kind") == "all" or "page" in visit.values:
            return super().board(visit)
        return self.page(
            """<form method="post"><input name="keyword"><select name="kind"><option value="old">Archive
            <option value="all" selected>All</select><button>查询</button></form>"""
        )


class Postback(Harbour):
    def board(self, visit):
        page = 1
        if visit.is_post:
            if visit.values["__VIEWSTATE"] not in visit.session or visit.values["__EVENTTARGET"] != "pager$next":
                return Reply("Invalid viewstate", 500)
            page = visit.session[visit.values["__VIEWSTATE"]] + 1
        link = """<a href="javascript:__doPostBack('pager$next','')">下一页</a>""" * bool(self.numbers(page + 1))
        state = f'<input type="hidden" name="__VIEWSTATE" value="{visit.token(page)}">'
        return self.page(f'<form method="post">{state}<ul id="notices">{self.rows(page)}</ul><p>{link}</p></form>')


class Scripted(Harbour):
    """A script asks for each page by its offset, with a token of the visit, and makes the links from ids."""

    proof = "token"

    def board(self, visit):
        script = f"""let start = 0; const token = document.querySelector("meta[name=csrf]").content;
            async function show() {{
                const headers = {{"Content-Type": "application/json", "X-CSRF": {self.proof}}};
                const body = JSON.stringify({{start, size: {PER_PAGE}}});
                const data = await (await fetch("/api", {{method: "POST", headers, body}})).json();
                notices.innerHTML = data.result.rows.map(row =>
                    `<li><a href="/notice/${{row.noticeId}}.html">${{row.subject}}</a> <time>${{row.posted}}</time>`
                ).join("");
                further.disabled = !data.result.more;
            }}
            further.onclick = () => {{ start += {PER_PAGE}; show() }}; show()"""
        content = (
            f'<ul id="notices"></ul><p class="pages"><button id="further">Next</button></p><script>{script}</script>'
        )
        return self.page(content).replace("<nav>", f'<meta name="csrf" content="{visit.token()}"><nav>')

    def other(self, visit):
        if visit.path != "/api":
            return super().other(visit)
        if not self.is_welcome(visit):
            return Reply("No", 403)
        page = visit.values["start"] // PER_PAGE + 1
        return as_json({"result": {"rows": self.records(page), "more": bool(self.numbers(page + 1))}})

    def is_welcome(self, visit):
        return visit.headers.get("x-csrf") in visit.session


class Signed(Scripted):
    """No plain request can pass, since the script computes what it must hold."""

    proof = '[...token].reverse().join("") + start'

    def is_welcome(self, visit):
        return any(visit.headers.get("x-csrf") == f"{token[::-1]}{visit.values['start']}" for token in visit.session)


def stored(app):
    return sorted(app.sql("SELECT title, url, CAST(delivery_date AS text) FROM title_and_url"))


def assert_followed(app, site, harbour):
    """Every notice is stored, also after the sessions have ended."""
    harbour.move_on()
    app.crawl()
    assert stored(app) == harbour.items(site)


def follow_open_board(app, site, **columns):
    """A rule that has read the board before it was gated."""
    Harbour().served_by(site)
    reading = {"item_selector": "#notices > li", "date_selector": "time", "next_page_selector": "a[rel=next]"}
    rule = app.add_rule(site.url(), **reading | columns)
    app.crawl()
    return rule
