import pytest

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.extract.trial import try_rule
from tests.support.reading import LIST, NOW, rule

BOARD = """<div id=main><UL  class="news">
    <li><a href="1.htm">The first notice of the year</a> <i>week 3</i></li>
    <li><a href="javascript:go(2)">The second notice of the year</a></li></UL></div>"""


@pytest.mark.parametrize(
    ("page", "columns", "hint", "nearest"),
    [
        (BOARD, {"area_begin": '<ul class="news">'}, "only in white space or case", '<UL  class="news">'),
        (BOARD, {"area_begin": "class='news'"}, "only in quotes", 'class="news"'),
        (BOARD, {"area_begin": 'class="newslist">'}, "", 'class="news"'),
        (BOARD, {"area_begin": "</UL>", "area_end": "<li>"}, "only before area_begin", "</div>"),
        (BOARD, {"item_selector": "#main ol > li"}, "matches as far as: #main (1 found)", "id=main"),
        (BOARD, {"item_selector": "ul.list li"}, "ul.news > li (2)", ""),
        (BOARD, {"item_regex": "<li><span>.*?</li>"}, "matches as far as: <li><", "<li><a href"),
        (BOARD, {"item_regex": "<ul.*?</ul>"}, "(?i)", "<UL"),
        (BOARD, {"title_selector": "h2"}, "title_selector matches nothing", ""),
        (BOARD, {"url_selector": "i"}, "no href or src", ""),
        (BOARD, {"item_selector": "li + li"}, "script calls", ""),
        (BOARD, {"date_selector": "i"}, "set date_format", "week 3"),
        ("<div id=app></div><script src=app.js></script>", {}, "filled in by a script", ""),
        ("<frameset><frame src=top.htm><frame src=main.htm></frameset>", {}, "http://site.test/news/main.htm", ""),
        ("<form><input type=password></form>", {}, "login page", ""),
        ('{"rows": []}', {}, "the page is JSON", ""),
        ('{"rows": []}', {"item_selector": "json:data"}, "has the keys: rows", ""),
    ],
    ids=range(17),
)
def test_a_step_that_yields_nothing_is_explained(page, columns, hint, nearest):
    trial = try_rule(rule(**columns), Page(LIST, page.encode()), NOW, Budget())
    assert hint in "\n".join(trial.hints)
    assert nearest in (trial.nearest or "")
    assert trial.hints or trial.nearest
