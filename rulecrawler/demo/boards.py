"""Made-up boards: an old GBK table, a paged list, a JSON API of tenders, and one that has no rule yet.

Their dates count from today.
"""

import datetime as dt
import json
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from rulecrawler.demo.pdf import one_line_pdf

EXAMS = [
    "[教务]期末考试安排的通知",
    "[教务]下学期选课时间调整",
    "图书馆寒假开放时间",
    "[学工]奖学金评审结果公示",
    "实验楼停电检修通知",
]
NOTICES = [
    "Harbour Road closed for resurfacing",
    "Consultation on the new cycle route",
    "Library opening hours over the holidays",
    "Fwd: Supply of mooring buoys",
    "Allotment waiting list reopens",
    "Bin collections move to Thursdays",
    "Grants for community halls",
]
TENDERS = {703: "Dredging of the inner basin", 702: "Ferry terminal roof repairs", 701: "Supply of mooring buoys"}
VACANCIES = {
    "Research fellow in coastal engineering": "Engineering",
    "Librarian for the special collections": "Library",
    "Lecturer in medieval history": "Humanities",
    "Technician for the marine laboratory": "Biology",
    "Admissions officer, part time": "Registry",
    "Doctoral studentship on tidal energy": "Engineering",
    "Gardener for the botanic garden": "Estates",
}
UNREAD_BOARD = "/college/vacancies"

_BUDGETS = {703: "£1.2m", 702: "£640,000", 701: "£85k"}
_NOTICES_PER_PAGE = 3
_AMENDED_TENDER, _DAYS_MORE = 702, 14
_SPECIFICATION = "Specification: the old roof sheets contain asbestos, and must be removed under licence."
_PLAIN_PAGES = ("/jwc/show.asp", "/town/notice/", "/college/vacancy/")
_COLLEGE_STYLE = """
    body { margin: 0; font: 15px/1.5 Georgia, serif; color: #222 } main { padding: 0 1.5em 1em } a { color: #6b1f2a }
    header { padding: 1em 1.5em; background: #6b1f2a; color: #fff } header a { margin-left: 1.2em; color: inherit }
    table { width: 100%; border-collapse: collapse } th, td { padding: .55em; border-bottom: 1px solid #ddd }
    th { text-align: left } time { white-space: nowrap }"""


def _day(from_today: int) -> dt.date:
    return dt.datetime.now(dt.UTC).date() + dt.timedelta(from_today)


def _html(title: str, body: str) -> bytes:
    return f"<!doctype html><meta charset=utf-8><title>{title}</title>{body}".encode()


def university() -> bytes:
    rows = "".join(
        f'<tr><td><img src="dot.gif"></td><td><a href="show.asp?id={31 - n}" target=_blank>{title}</a></td>'
        f"<td>({_day(-2 * n)})</td></tr>\n"
        for n, title in enumerate(EXAMS)
    )
    head = '<meta http-equiv="Content-Type" content="text/html; charset=gb2312"><title>教务处</title>'
    menu = '<table><tr><td><a href="list.asp">首页</a></td></tr></table>'
    table = f"<table><!--列表开始-->\n{rows}<!--列表结束--></table>"
    return f"<html><head>{head}</head><body>{menu}{table}</body></html>".encode("gbk")


def town(page: int) -> bytes:
    first, end = (page - 1) * _NOTICES_PER_PAGE, page * _NOTICES_PER_PAGE
    rows = "".join(
        f'<li><a href="/town/notice/{len(NOTICES) - n}">{escape(title)}</a> '
        f'<span class="date">{_day(-n):%d %B %Y}</span></li>\n'
        for n, title in list(enumerate(NOTICES))[first:end]
    )
    more = f'<a class="next" href="?page={page + 1}">Older</a>' if end < len(NOTICES) else ""
    return _html("Notices - Example Town", f'<h1>Notices</h1><ul class="notices">\n{rows}</ul>{more}')


def port(is_amended: bool) -> bytes:
    tenders = []
    for n, (number, name) in enumerate(TENDERS.items()):
        more = _DAYS_MORE if is_amended and number == _AMENDED_TENDER else 0
        closes = _day(28 - 5 * n + more)
        tenders.append({"id": number, "name": name, "published": str(_day(-3 * n)), "closes": str(closes)})
        tenders[-1]["budget"] = _BUDGETS[number]
    return json.dumps({"data": {"tenders": tenders}}).encode()


def tender(number: int) -> bytes:
    name = TENDERS[number]
    text = f"<p>Example Port invites bids for this contract: {name.lower()}. Bids must arrive by noon on the last day."
    file = '<p><a href="/port/specification.pdf">Specification.pdf</a>' if number == _AMENDED_TENDER else ""
    return _html(name, f"<article><h1>{name}</h1>{text}{file}</article>")


def college() -> bytes:
    rows = "".join(
        f'<tr><td><a href="/college/vacancy/{48 - n}">{post}</a></td><td class="department">{department}</td>'
        f'<td class="posted"><time>{_day(-2 * n)}</time></td>'
        f'<td class="closes"><time>{_day(30 - 3 * n)}</time></td></tr>\n'
        for n, (post, department) in enumerate(VACANCIES.items())
    )
    header = f'<header><b>Example College</b><a href="{UNREAD_BOARD}">Work with us</a></header>'
    headings = "<tr><th>Post</th><th>Department</th><th>Posted</th><th>Closes</th></tr>"
    table = f'<table class="vacancies"><thead>{headings}</thead><tbody>{rows}</tbody></table>'
    body = f"<style>{_COLLEGE_STYLE}</style>{header}<main><h1>Vacancies</h1>{table}</main>"
    return _html("Vacancies - Example College", body)


class ExampleSites(ThreadingHTTPServer):
    is_amended = False  # the port has moved a deadline

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_port}"


class _Handler(BaseHTTPRequestHandler):
    server: ExampleSites

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        page = parse_qs(url.query).get("page", ["1"])[0]
        tenders = {f"/port/tender/{number}.html": number for number in TENDERS}
        if url.path == "/jwc/list.asp":
            self._answer(university())
        elif url.path == "/town/notices" and page.isdecimal():
            self._answer(town(int(page)))
        elif url.path == "/port/api/tenders":
            self._answer(port(self.server.is_amended), "application/json")
        elif url.path in tenders:
            self._answer(tender(tenders[url.path]))
        elif url.path == "/port/specification.pdf":
            self._answer(one_line_pdf(_SPECIFICATION), "application/pdf")
        elif url.path == UNREAD_BOARD:
            self._answer(college())
        elif url.path.startswith(_PLAIN_PAGES):
            self._answer(_html("Example", "<p>The text of the notice would be here."))
        else:
            self.send_error(404)

    def _answer(self, body: bytes, kind: str = "text/html") -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass
