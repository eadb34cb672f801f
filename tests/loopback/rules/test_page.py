"""`rulecrawler page`."""

import json

import pytest

from tests.support.web import Reply, redirect

SOURCE = """<html><head><meta charset=gb2312><base href="/news/"><title>通知</title></head><body>
<ul><li class=a><a href="7.htm">第一</a></li><li><a href="http://example.org/a.pdf">附件</a></li></ul>
<iframe src="side.htm"></iframe></body></html>"""


@pytest.fixture
def url(site):
    site["/"], site["/list"] = redirect("/list"), SOURCE.encode("gbk")
    return site.url("/")


def test_the_default_view(lite, site, url):
    lite.env["DATABASE_URL"] = "nonsense"  # none is needed
    assert lite.run("page", url).stdout.splitlines() == [
        f"URL       {site.url()}",
        f"Status    200, {len(SOURCE.encode('gbk'))} B, text/html",
        "Encoding  gbk (declared in the page)",
        "Title     通知",
        *("", "第一", "附件", site.host, "", "3 links"),
        f"{site.url('/news/7.htm')}  第一",
        "http://example.org/a.pdf  附件  (attachment)",
        site.url("/news/side.htm"),
    ]


def test_json_holds_what_was_asked_for(lite, site, url):
    data = json.loads(
        lite.run("page", url, "--json", "--source", "--headers", "--same-host", "--match", r"\d\.h").stdout
    )
    assert (data["url"], data["status"], data["title"], data["source"]) == (site.url(), 200, "通知", SOURCE)
    assert data["links"] == [{"url": site.url("/news/7.htm"), "text": "第一", "attachment": False}]
    assert ["Content-Type", "text/html"] in data["response_headers"]


def test_headers_are_shown_with_repeats_and_without_our_secrets(lite, site):
    site["/list"] = Reply(b"%PDF-1.7", headers={"Set-Cookie": "a=1", "set-cookie": "b=2"})
    address = site.url().replace("//", "//me:hunter2@")
    shown = lite.run("page", address, "--headers", "-H", "X-Mode: a:b", "-H", "Cookie: id=hunter2").stdout
    expected = ["> X-Mode: a:b", "> Cookie: ***", "> Authorization: ***", "< Set-Cookie: a=1", "< Set-Cookie: b=2"]
    assert [line for line in expected if line not in shown.splitlines()] == []
    assert ("hunter2" in shown, site.asked()[0].headers["cookie"]) == (False, "id=hunter2")


@pytest.mark.parametrize(
    ("options", "printed"),
    [
        (["--source"], SOURCE),
        (["--text"], "第一\n附件"),
        (["--links"], "/news/7.htm\t第一\nhttp://example.org/a.pdf\t附件\n/news/side.htm\t"),
        (["--links", "--same-host", "--match", "第"], "/news/7.htm\t第一"),
        (["--select", "li.a"], '<li class="a"><a href="7.htm">第一</a></li>'),
        (["--select", "li.a", "--text"], "第一"),
        (["--select", "xpath://a/@href"], "7.htm\nhttp://example.org/a.pdf"),
        (["--select", "title::text", "--encoding", "koi8-r"], "通知".encode("gbk").decode("koi8-r")),
    ],
)
def test_parts_of_a_file(lite, options, printed):
    (lite.folder / "saved").write_bytes(SOURCE.replace("\n", "\r\n").encode("gbk"))
    assert lite.run("page", "saved", *options).stdout == printed + "\n"


def test_a_fragment_on_standard_input_steers_no_terminal(lite):
    fragment = "\ufeff<td>One &#27;[2J\x1b[31m<a href='../a.htm'>two</a>"
    data = json.loads(lite.run("page", "-", "--json", stdin=fragment).stdout)
    assert (data["text"], data["links"][0]["url"], data["url"]) == ("One [2J[31mtwo", "../a.htm", None)
    assert "\x1b" not in lite.run("page", "-", "--source", stdin=fragment).stdout


def test_an_error_page_is_shown_and_exits_3(lite, site):
    site["/list"] = Reply("<h1>Members only</h1>", 403)
    done = lite.run("page", site.url(), "--text", status=3)
    assert (done.stdout, "HTTP error 403" in done.stderr) == ("Members only\n", True)


def test_what_is_no_text_is_refused_by_name(lite, site):
    site["/list"] = Reply(b"\x89PNG" + bytes(5000), headers={"Content-Type": "image/png"})
    (lite.folder / "a.html").write_bytes(b"%PDF-1.7" + bytes(20_000_000))
    assert "is a PNG image (image/png), not text" in lite.run("page", site.url(), status=1).stderr
    assert "a.html is a PDF file, not text" in lite.run("page", "a.html", "--source", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["example.org/news"], 1, "No such file or directory; an address must start with http://"),
        (["http://"], 2, "the address can't be used"),
        (["-", "--select", "li["], 2, "--select can't be used"),
        (["-", "--match", "("], 2, "--match can't be used"),
        (["-", "--encoding", "klingon"], 2, "--encoding can't be used"),
        (["-", "-H", "hunter2"], 2, "write -H 'NAME: VALUE'"),
        (["-", "--select", "li"], 3, "--select matches nothing"),
    ],
)
def test_mistakes_are_named(lite, arguments, status, message):
    assert message in lite.run("page", *arguments, status=status, stdin="<p>Hello").stderr
