"""Whatever a page holds, an article's HTML runs nothing and has no style."""

import lxml.html
from hypothesis import given
from hypothesis import strategies as st

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.extract.article.article import read_article
from rulecrawler.extract.article.safe_html import sanitized
from tests.support.reading import LIST, NOW

TAGS = "p div a img table td script style svg math form button input iframe object base meta noscript template textarea"
ATTRIBUTES = [
    *("onclick=run()", "style='position:fixed'", "class=top", "id=content", "href='javascript:run()'", "href=/admin"),
    *("href=' java\tscript:run()'", "src=//other.test/a.png", "src=data:text/html,x", "srcset='/a.png 2x'", ""),
    *("title='</p><img src=x onerror=run()>'", "background=/a.png", "colspan=99999", "data-src=javascript:run()"),
]
opening = st.builds("<{} {}>".format, st.sampled_from(TAGS.split()), st.sampled_from(ATTRIBUTES))
closing = st.sampled_from(TAGS.split()).map("</{}>".format)
markup = st.lists(opening | closing | st.sampled_from(["The pool is closed. ", "<!--", "-->", "&lt;b>"])).map("".join)


def assert_harmless(html, allowed):
    for element in lxml.html.fragment_fromstring(html, create_parent="div").iter():
        assert element.tag in "div p a img table tbody tr td br".split()
        assert set(element.attrib) <= allowed
        assert all(element.get(name, "http://").startswith("http://") for name in ("href", "src"))


@given(markup)
def test_an_article_is_harmless(source):
    article = read_article(Page(LIST, source.encode()), NOW, "body", "Notice", budget=Budget())
    assert_harmless(article.html or "", {"href", "rel", "src"})


@given(markup)
def test_html_that_sql_has_written_loads_nothing_unasked(source):
    assert_harmless(sanitized(source, with_pictures=False), {"href", "rel", "colspan"})
