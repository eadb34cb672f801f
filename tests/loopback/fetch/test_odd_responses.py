"""Responses that break the rules, but that a browser shows. Each table is one crawl, with a rule for each answer."""

import gzip
import json
from email.utils import formatdate, parsedate_to_datetime

from tests.support.web import Reply, board, redirect

PAGE = board(2, 1).encode()
CUT = PAGE[: PAGE.rindex(b"<li>")]
PACKED = gzip.compress(PAGE)
LENGTH = f"Content-Length: {len(PAGE)}"
CHUNKED, GZIP = "Transfer-Encoding: chunked", "Content-Encoding: gzip"


def raw(*headers, body=PAGE, status="HTTP/1.1 200 OK", later=b"", stays_open=False):
    """An answer, byte by byte. `later` comes in a packet of its own."""

    def answer(request):
        closing, write = request.handler.server.closing, request.handler.wfile.write
        write("\r\n".join([status, *headers, "Connection: close", "", ""]).encode() + body)
        if later:
            closing.wait(0.2)
            write(later)
        if stays_open:
            closing.wait()

    return answer


def chunk(data):
    return b"%x\r\n%b\r\n" % (len(data), data)


def outcomes(lite, new_site, answers, *options, **columns):
    """The status and number of rows of each answer, on a host of its own. /news has the list too."""
    rules = {}
    for name, answer in answers.items():
        site = new_site()
        site["/list"], site["/news"] = answer, PAGE
        rules[name] = lite.add_rule(site.url(), **columns)
    lite.crawl(*options, status=None)
    runs = {row[0]: row[1:] for row in lite.sql("SELECT rule_id, status, rows_found FROM crawl_runs")}
    return {name: runs[rule] for name, rule in rules.items()}


def test_odd_headers_are_no_obstacle(lite, new_site):
    answers = {
        "a space in a name": raw("X Powered By: x", LENGTH),
        "a space before the colon": raw(LENGTH.replace(":", " :")),
        "no name": raw(": x", LENGTH),
        "no colon": raw("nonsense", LENGTH),
        "a name in Chinese": raw("服务器: x", LENGTH),
        "a control character": raw("X-A: a\x01b\x00", LENGTH),
        "an indented first header": raw(" X-A: 1", LENGTH),
        "one long header": raw("X-A: " + "a" * 250_000, LENGTH),
        "many headers": raw(*(f"X-{n}: {'a' * 200}" for n in range(1000)), LENGTH),
        "a loose status line": raw(LENGTH, status="\r\nHTTP/1.1  200"),
    }
    assert outcomes(lite, new_site, answers) == dict.fromkeys(answers, ("ok", 2))


def test_headers_have_a_limit(lite, site):
    site["/one"], site["/many"] = raw("X-A: " + "a" * 300_000), raw(*["X-A: " + "a" * 1000] * 300)
    rules = [lite.add_rule(site.url(path)) for path in ("/one", "/many")]
    lite.crawl(status=3)
    assert {lite.last_run(rule) for rule in rules} == {("too_large", "the headers are larger than the limit of 256 kB")}


def test_a_whole_document_is_read_in_any_framing(lite, new_site):
    too_long = "Content-Length: 9000"
    answers = {
        "too long": raw(too_long),
        "too long, and left open": raw(too_long, stays_open=True),
        "too long, with a counter after the end": raw(too_long, body=PAGE + b"<script>count('<b>')</script>\n"),
        "too short": raw("Content-Length: 40"),
        "too short, in two packets": raw("Content-Length: 40", body=CUT, later=PAGE[len(CUT) :]),
        "right, with more after it": raw(LENGTH, body=PAGE + b"<li><a href=/3>Left over</a>"),
        "the length before gzip": raw(GZIP, too_long, body=PACKED),
        "the length before gzip, and left open": raw(GZIP, too_long, body=PACKED, stays_open=True),
        "no number": raw("Content-Length: many"),
        "two lengths": raw(LENGTH, too_long),
        "identity": raw("Transfer-Encoding: identity"),
        "chunked twice": raw(CHUNKED, CHUNKED, body=chunk(PAGE) + chunk(b"")),
        "chunked in name only": raw(CHUNKED),
        "no last chunk": raw(CHUNKED, body=chunk(PAGE)),
        "no last chunk, and left open": raw(CHUNKED, body=chunk(PAGE), stays_open=True),
        "a redirect": raw("Location: /news", too_long, body=b"Moved", status="HTTP/1.1 301 Moved"),
    }
    assert outcomes(lite, new_site, answers) == dict.fromkeys(answers, ("ok", 2))


def test_a_body_that_is_cut_short_fails(lite, new_site):
    answers = {
        "length": raw(LENGTH, body=CUT),
        "chunks": raw(CHUNKED, body=chunk(CUT)),
        "chunked in name only": raw(CHUNKED, body=CUT),
        "identity": raw("Transfer-Encoding: identity", body=CUT),
        "too short as well": raw("Content-Length: 40", body=CUT),
        "gzip": raw(GZIP, f"Content-Length: {len(PACKED)}", body=PACKED[:-20]),
        "gzip with no length": raw(GZIP, body=PACKED[:-20]),
    }
    assert outcomes(lite, new_site, answers) == dict.fromkeys(answers, ("fetch_failed", 0))


def test_json_in_wrong_framing(lite, new_site):
    data = json.dumps([{"t": "通知", "u": "/1"}], ensure_ascii=False)
    answers = {
        "counted in characters": raw(f"Content-Length: {len(data)}", body=data.encode()),
        "too long": raw("Content-Length: 900", body=data.encode()),
        "cut short": raw("Content-Length: 900", body=data.encode()[:-1]),
    }
    found = outcomes(lite, new_site, answers, item_selector="json:@", title_selector="json:t", url_selector="json:u")
    assert list(found.values()) == [("ok", 1), ("ok", 1), ("fetch_failed", 0)]


def test_a_page_that_only_sends_the_browser_on_is_followed(lite, new_site):
    def until_cookie(stub):
        return lambda request: PAGE if "seen=1" in request.headers.get("cookie", "") else stub

    answers = {
        "header": Reply(headers={"Refresh": "0; url=/news"}),
        "script": "<script>window.location.href = '/news';</script>",
        "onload": "<body onload=\"location.replace('news')\">Moved",
        "cookie by header": until_cookie(
            Reply("<meta http-equiv=refresh content=0>", headers={"Set-Cookie": "seen=1"})
        ),
        "cookie by script": until_cookie("<script>document.cookie = 'seen=1; path=/'; location.reload()</script>"),
        "a list with a script": board(2, 1, more="<script>location.href = '/mobile'</script>"),
    }
    assert outcomes(lite, new_site, answers) == dict.fromkeys(answers, ("ok", 2))


def test_a_page_that_reloads_for_ever_is_given_up(lite, site):
    site["/list"] = "<script>document.cookie = 'a=1'; location.reload()</script>"
    rule = lite.add_rule(site.url())
    lite.crawl(status=3)
    assert (lite.statuses(rule), site.paths()) == (["no_items"], ["/list"] * 3)


def test_an_old_refresh_stub_does_not_hide_the_lists_changes(lite, site):
    def file(text, day):
        """As a web server answers for a file, by its date alone."""
        changed = formatdate(1_700_000_000 + day * 86_400, usegmt=True)

        def answer(request):
            since = request.headers.get("if-modified-since")
            is_known = since and parsedate_to_datetime(since) >= parsedate_to_datetime(changed)
            return Reply(status=304) if is_known else Reply(text, headers={"Last-Modified": changed})

        return answer

    site["/list"], site["/old"] = redirect("/old"), file("<meta http-equiv=refresh content='0;url=/news'>", 0)
    lite.add_rule(site.url())
    for day, page in enumerate([board(1), board(2, 1)], 1):
        site["/news"] = file(page, day)
        lite.crawl()
    assert lite.titles() == ["Notice 1", "Notice 2"]
