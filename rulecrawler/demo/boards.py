"""Three made-up boards: an old GBK table, a paged list and a JSON API. Their dates count back from today."""

import datetime as dt
import json
from html import escape
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, urlsplit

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
    "Minutes of the planning committee",
    "Allotment waiting list reopens",
    "Bin collections move to Thursdays",
    "Grants for community halls",
]
TENDERS = ["Dredging of the inner basin", "Ferry terminal roof repairs", "Supply of mooring buoys"]
_PER_PAGE = 3


def _day(back: int) -> dt.date:
    return dt.datetime.now(dt.UTC).date() - dt.timedelta(back)


def university() -> bytes:
    rows = "".join(
        f'<tr><td><img src="dot.gif"></td><td><a href="show.asp?id={31 - n}" target=_blank>{title}</a></td>'
        f"<td>({_day(2 * n)})</td></tr>\n"
        for n, title in enumerate(EXAMS)
    )
    head = (
        '<html><head><meta http-equiv="Content-Type" content="text/html; charset=gb2312"><title>教务处</title></head>'
    )
    menu = '<table><tr><td><a href="list.asp">首页</a></td></tr></table>'
    return f"{head}<body>{menu}<table><!--列表开始-->\n{rows}<!--列表结束--></table></body></html>".encode("gbk")


def town(page: int) -> bytes:
    first = (page - 1) * _PER_PAGE
    rows = "".join(
        f'<li><a href="/town/notice/{len(NOTICES) - n}">{escape(title)}</a> '
        f'<span class="date">{_day(n):%d %B %Y}</span></li>\n'
        for n, title in list(enumerate(NOTICES))[first : first + _PER_PAGE]
    )
    more = f'<a class="next" href="?page={page + 1}">Older</a>' if first + _PER_PAGE < len(NOTICES) else ""
    head = "<!doctype html><meta charset=utf-8><title>Notices - Example Town</title>"
    return f'{head}<h1>Notices</h1><ul class="notices">\n{rows}</ul>{more}'.encode()


def port() -> bytes:
    tenders = [{"id": 703 - n, "name": title, "published": str(_day(3 * n))} for n, title in enumerate(TENDERS)]
    return json.dumps({"data": {"tenders": tenders}}).encode()


class Boards(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        url = urlsplit(self.path)
        number = parse_qs(url.query).get("page", ["1"])[0]
        if url.path == "/jwc/list.asp":
            self._answer(university(), "text/html")
        elif url.path == "/town/notices" and number.isdecimal():
            self._answer(town(int(number)), "text/html")
        elif url.path == "/port/api/tenders":
            self._answer(port(), "application/json")
        elif url.path.startswith(("/jwc/show.asp", "/town/notice/", "/port/tender/")):
            self._answer(b"<!doctype html><title>Example</title><p>The text of the notice would be here.", "text/html")
        else:
            self.send_error(404)

    def _answer(self, body: bytes, kind: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass
