"""The reader that turns a page into title, text, links and a hash."""

import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page, non_text_kind
from rulecrawler.core.text.display import printable
from rulecrawler.extract.article.article import TEXT_LENGTH, read_article, survey
from tests.support.archives import PROSE, article

NOW = dt.datetime(2024, 6, 15, 12, tzinfo=dt.UTC)
NOTICE = "根据学校工作安排，现将本学期期末考试的有关事项通知如下，请各学院认真组织落实，并及时告知全体任课教师和学生。"
MENU = "".join(f'<li><a href="/c/{n}.htm">栏目{n}</a></li>' for n in range(12))


def page(source, **headers):
    return Page("http://example.org/news/7.htm", source.encode(), headers=headers)


def read(source, selector=None, listed=""):
    return read_article(page(source), NOW, selector, listed, budget=Budget())


def links(source, **options):
    return [link[:2] for link in survey(page(source), NOW, budget=Budget(), **options).links]


def test_the_main_text_has_a_line_for_each_paragraph_and_no_menus():
    found = read(article(text="Ask <b>us</b> &amp; see <a href='map.htm'>the map</a>.<script>track()</script>"))
    assert (found.title, found.text.split("\n")[-2:]) == ("Road works", [PROSE, "Ask us & see the map."])
    assert "mayor" not in found.text
    assert "rights" not in found.text
    assert found.links == [("http://example.org/news/map.htm", "the map", False)]


@pytest.mark.parametrize("repeats", [1, 8])
@pytest.mark.parametrize(
    "layout",
    [
        "<div class=content><p>{}</p><p>报销须凭发票。</p></div>",
        "<div id=zoom>{}<br><br>报销须凭发票。</div>",
        "<div class=con><div>{}</div><div>报销须凭发票。</div></div>",
        "<div class=v_news_content><p><span>{}</span></p><p><span>报销须凭</span><span>发票。</span></p></div>",
        "<form><table><tr><td><table><tr><td class=txt><p>{}<p>报销须凭发票。</table></table></form>",
        "<table><tr><td><font>{}<br>报销须凭发票。</font></table>",
        "<div class=content><p>{}</p><table><tr><td>一<td><p><span>报销须凭发票。</span></p></table></div>",
        "<div class=content><p>{}</p><ol><li>报销须凭发票。</ol></div>",
        "<div class=content><p>{}</p><h3>报销须凭发票。</h3></div>",
        "<div class=content><p>{}</p><div align=right>报销须凭发票。</div></div>",
        "<div class=content><section><span>{}</span></section><section><span>报销须凭发票。</span></section></div>",
        "<div class=content><p>{}</p><p><a href=/b.htm>报销须凭发票。</a></p></div>",
    ],
)
def test_notices_keep_their_last_short_line_in_any_layout(layout, repeats):
    text = read(f"<ul class=nav>{MENU}</ul>{layout.format(NOTICE * repeats)}<div class=footer>版权所有</div>").text
    assert (text.count(NOTICE), text.count("报销须凭发票。")) == (repeats, 1)
    assert "栏目" not in text
    assert "版权" not in text


def test_a_selector_takes_every_match_once():
    found = read("<div class=a>One<div class=a>two</div></div><p>not</p><div class=a>three</div>", ".a")
    assert (found.text, found.notes) == ("One\ntwo\nthree", [])
    assert read('{"body": "<p>One</p><p>a &lt; b</p>"}', "json:body").text == "One\na < b"


def test_a_selector_that_misses_loses_no_text_and_says_so():
    found = read(article(), "#gone")
    assert PROSE in found.text
    assert found.notes == ["content_selector matches nothing, so the text was found automatically"]


def test_the_hash_follows_the_text_alone():
    plain, with_counter = read(article()), read(article(more="<aside>1,234 views</aside>"))
    assert plain.content_hash == with_counter.content_hash != read(article(text="Cancelled.")).content_hash


def test_attachments_are_found_outside_the_text_too():
    more = """<aside><a href="/f/plan.PDF?v=2">Plan</a> <a href="/get.jsp?id=3">附件1：名单.xlsx</a>
        <a href="/x" download>Data</a> <a href="http://example.zip/">A site</a></aside>"""
    found = read(article(more=more)).links
    assert [(link.text, link.attachment) for link in found] == [
        ("Plan", True),
        ("附件1：名单.xlsx", True),
        ("Data", True),
    ]


def test_links_go_by_base_and_include_frames():
    source = """<base href="/other/"><a href=a.htm>A</a><a href=a.htm>again</a><a href="javascript:go()">no</a>
        <a href=b.htm><img alt=B></a><iframe src=//example.com/c title=C></iframe>"""
    own = [("http://example.org/other/a.htm", "A"), ("http://example.org/other/b.htm", "B")]
    assert links(source) == [*own, ("http://example.com/c", "C")]
    assert links(source, same_host=True) == own
    assert links(source, match="^B$") == links(source, match=r"b\.htm") == own[1:]
    assert links("<frameset><frame src=m.htm name=menu></frameset>") == [("http://example.org/news/m.htm", "menu")]


@pytest.mark.parametrize(
    ("source", "whole"),
    [
        ("<title>Town</title><h1>Road works start in May</h1>", "Road works start in May"),
        ("<title>Road works start in May - Town</title>", "Road works start in May"),
        ("<meta property=og:title content='Road works start in May'>", "Road works start in May"),
        ("<div class=title>Road works start in May</div>", "Road works start in May"),
        ("<title>Road works start - in May - Town</title>", None),
        ("<h2>Road works start in May</h2><h2>Road works start in June</h2>", None),
        ("<h1>Something else</h1><li><a href=8.htm>Road works start in June</a>", None),
        ("<p>Road works start in May, the mayor said.</p>", None),
    ],
)
def test_a_title_is_completed_only_where_the_page_is_plain(source, whole):
    assert read(source, listed="Road works st...").full_title == whole
    assert read(source, listed="Road works st").full_title is None


@pytest.mark.parametrize(
    ("source", "day"),
    [
        ("<meta property=article:published_time content=2024-03-05T08:00:00Z>", "2024-03-05"),
        ("<meta name=PubDate content='2024-03-05 10:20'>", "2024-03-05"),
        ('<script type=application/ld+json>{"datePublished": "2024-03-05"}</script>', "2024-03-05"),
        ("<p>发布时间：2024年3月5日 更新：2024-04-01</p>", "2024-03-05"),
        ("<p>来源：教务处 时间：2024-03-05 点击：2021</p>", "2024-03-05"),
        ("<p>Posted on March 5, 2024</p>", "2024-03-05"),
        ("<article><h1>A</h1><time datetime=2024-03-05>Tuesday</time><p>B</article>", "2024-03-05"),
        ("<p>Apply by <time>2024-03-05</time> at the latest.</p>", None),
        ("<p>时间：2024年3月5日</p><p>地点：礼堂</p>", None),
        ("<p>Published: 2024-03-05</p><p>Published: 2024-03-06</p>", None),
        ("<p>Published: 03/05/2024</p>", None),
        ("<p>Published: 2025-03-05</p>", None),
        ("<p>发布时间：03-05</p>", None),
        ("<footer>© 2024-01-01</footer>", None),
    ],
)
def test_a_date_is_taken_only_where_the_page_is_plain(source, day):
    assert read(source).date == (day and dt.date.fromisoformat(day))


def test_fragments_and_plain_text_read_like_pages():
    assert read("<tr><td>One<td>two<tr><td>three").text == "One two\nthree"
    assert read("if a < b\r\n\r\nthen c").text == "if a < b\nthen c"


def test_a_very_long_text_is_cut_with_a_note():
    found = read(f"<pre>{'word ' * 300_000}</pre>", "pre")
    assert (len(found.text), found.notes) == (TEXT_LENGTH, ["the text was cut at 1,000,000 characters"])


@pytest.mark.parametrize(
    ("body", "declared", "kind"),
    [
        (b"%PDF-1.7", "text/html", "a PDF file"),
        (b"%PDF-1.7", "application/pdf", "a PDF file (application/pdf)"),
        (b"", "video/mp4", "video/mp4"),
        (b"<html><p>Hello", "application/octet-stream", None),
        ("<p>Hello there, all of you".encode("utf-16-le"), "text/html; charset=utf-16le", None),
    ],
)
def test_what_is_no_text_is_named(body, declared, kind):
    assert non_text_kind(body, declared) == kind


PIECES = st.sampled_from(
    "<html> <title> </title> <p> </p> <table> <td> <a> </a> <h1> <svg> <form> <pre> <br> <!-- --> <script> </script> "
    "<frameset> <rss> <item> <link> </item> </rss> <?xml?> <article> <time> <nav> <a\thref=x.pdf> <a\thref=//[> "
    '<base\thref=/b/> <o:p> { " &#0; &#1; &#xD800; \x00 \x1b \ufffe word 发布时间： 2024-03-05'.split(" ")
)


@given(st.lists(PIECES | st.just(PROSE), max_size=25).map("".join))
def test_any_markup_gives_printable_text_and_web_links(source):
    try:
        found = read(source, listed="wo...")
    except RunFailure as failure:
        assert failure.status == Status.NOT_TEXT
        return
    assert printable(found.title + found.text) == found.title + found.text
    assert all(link.url.startswith("http") for link in found.links)


CONSENT = (
    "<h2>Your choice</h2><p>We put cookies on your device to keep this site working and, if you let us, to count its"
    " readers and see which of its pages they find useful.</p><p>You can take that back whenever you like on the page"
    " of settings, and all of our services will go on working for you if you do.</p>"
)


@pytest.mark.parametrize("repeats", [1, 12])
@pytest.mark.parametrize(
    "banner",
    [
        "<div id=cookie-notice>{}</div>",
        "<div role=dialog><div class=content>{}</div></div>",
        "<dialog open>{}</dialog>",
        "<section aria-label='Cookie banner'><h1>Cookies</h1>{}<button>Close</button></section>",
        "<div id=onetrust-banner-sdk>{}</div>",
        "<div class=x7>{}<div><button>Accept all cookies</button></div></div>",
    ],
)
def test_a_consent_banner_is_no_part_of_the_text(banner, repeats):
    notice = f"<div class=page><h1>Pool</h1><p>{'The pool is closed on Friday. ' * repeats}</p></div>"
    for body in (banner.format(CONSENT) + notice, notice + banner.format(CONSENT)):
        text = read(f"<body class=cookies-not-set><div class=consent-pending>{body}</div>").text
        assert "closed on Friday" in text
        assert "your device" not in text


@pytest.mark.parametrize(
    "source",
    [
        "<h1>Council</h1><div class=consent-agenda><p>Wanted: the minutes.</p></div>",
        "<p>Menu</p><div class=cookie-policy><h1>Our cookies</h1><p>Wanted: two cookies.</p></div>",
        "<div role=dialog><p>Wanted: all that the page has.</p></div>",
    ],
)
def test_a_text_is_not_mistaken_for_a_banner(source):
    assert "Wanted" in read(source).text


def part(name):
    return f"<p>The {name} part. {PROSE}</p><p>More on {name}. {PROSE}</p>"


@pytest.mark.parametrize("whole", ["<main>{}</main>", "<div id=page>{}</div>", "<article>{}</article>", "{}"])
@pytest.mark.parametrize(
    "block",
    [
        "<article>{}</article>",
        "<section><h2>Part</h2>{}</section>",
        "<div class=entry-content>{}</div><figure><img src=a.png></figure>",
        "<div class='block wide'><div class=article-body>{}</div></div>",
        "<div><div itemprop=articleBody>{}</div></div>",
    ],
)
def test_a_text_in_several_like_blocks_is_read_whole(whole, block):
    parts = "".join(block.format(part(name)) for name in ("first", "second", "third"))
    text = read(f"<ul class=nav>{MENU}</ul>{whole.format(f'<h1>Works</h1>{parts}')}<footer>Rights</footer>").text
    assert [text.count(f"The {name} part") for name in ("first", "second", "third")] == [1, 1, 1]
    assert "栏目" not in text
    assert "Rights" not in text


def test_teasers_of_other_texts_are_no_sections():
    teaser = f"<article><h2><a href=8.htm>Another</a></h2><p>Elsewhere. {PROSE}</p></article>"
    assert "Elsewhere" not in read(f"<main><article><h1>Works</h1>{part('first')}</article>{teaser}</main>").text


@pytest.mark.parametrize("tag", ["<a:b>", "<ti<ti<time x=1>", "<b\x01c>", '<p a:b:c=1 {x=2 "=3>', "<x{y}z>", "<é·>"])
def test_names_that_xml_forbids_cost_no_text(tag):
    source = f"<main><div>\x01 >{tag}{PROSE}</div><div>{tag}On the new budget</h3></div></main>"
    assert "tell the site office" in read(source).text


@pytest.mark.parametrize("line", ["Closes 2031-01-15", "Printing is free", "打印准考证", "关闭时间：18:00"])
def test_a_line_that_starts_like_a_button_is_kept(line):
    assert read(f"<div class=content><p>{NOTICE}<p>{line}<p>【打印本页】【关闭窗口】</div>").text == f"{NOTICE}\n{line}"
