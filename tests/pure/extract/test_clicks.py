"""The request that a click makes. tests/browser/test_forms.py holds the same forms against Chromium."""

import html
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.expressions.selectors import compile_selector
from rulecrawler.extract.navigation.clicks import click
from rulecrawler.extract.navigation.forms import Target
from tests.support.reading import LIST, read

FOLDER = "http://site.test/news/"
STATE = "<form method=post><input type=hidden name=__VIEWSTATE value=s><input type=submit name=find>{}</form>"


def clicked(markup, fill=None, encoding="utf-8"):
    page = Page(LIST, markup.encode(encoding), forced_encoding=encoding)
    return click(compile_selector("steps_after", "#go"), page, fill or {}, Budget())


def sent(fields, fill=None, encoding="utf-8"):
    target = clicked(f"<form method=post>{fields}<button id=go></button></form>", fill, encoding)
    return target if isinstance(target, str) else target.body.decode()


@pytest.mark.parametrize(
    ("markup", "link"),
    [
        ("<a id=go href=2.html>", "2.html"),
        ("<a href=2.html><img id=go src=next.gif></a>", "2.html"),
        ("<li id=go><a href=2.html>Next</a>", "2.html"),
        ("<base href=sub/><a id=go href=2.html>", "sub/2.html"),
        ("<input id=go type=button onclick=\"location.href='2.html'\">", "2.html"),
        ("<a id=go href=\"javascript:window.location='2.html'\">", "2.html"),
        ("<iframe id=go src=2.html></iframe>", "2.html"),
        ("<form action='find?old=1#top'><input name=q value='a b'><button id=go>", "find?q=a+b"),
    ],
)
def test_a_click_that_leads_to_an_address(markup, link):
    assert clicked(markup) == Target(FOLDER + link)


@pytest.mark.parametrize(
    "control",
    [
        "<a id=go href=\"javascript:__doPostBack('c$1','Page$2')\">",
        '<a id=go href="javascript:__doPostBack(%27c$1%27,%27Page$2%27)">',
        "<a id=go href=# onclick=\"__doPostBack('c$1', 'Page$2'); return false\">",
        "<input id=go type=button name=b onclick=\"javascript:__doPostBack('c$1','Page$2')\">",
        """<a id=go href='javascript:WebForm_DoPostBackWithOptions(new WebForm_PostBackOptions("c$1", "Page$2"))'>""",
    ],
)
def test_a_postback_sends_its_event_and_no_button(control):
    fields = dict(parse_qsl(clicked(STATE.format(control)).body.decode()))
    assert fields == {"__EVENTTARGET": "c$1", "__EVENTARGUMENT": "Page$2", "__VIEWSTATE": "s"}


@pytest.mark.parametrize(
    "control",
    [
        "<a id=go>Next</a>",
        "<a id=go href='javascript:void(0)'>Next</a>",
        "<input id=go type=submit disabled>",
        "<a id=go class=aspNetDisabled href=\"javascript:__doPostBack('c','')\">Next</a>",
        "<ul><li class=disabled><button id=go>Next</button></ul>",
    ],
)
def test_a_dead_control_ends_the_list(control):
    found = read("<ol><li><a href=1>A</a></ol>" + STATE.format(control), next_page_selector="#go")
    assert (found.next_click, found.next_url) == (None, None)


@pytest.mark.parametrize(
    ("fields", "fill", "result"),
    [
        ("<select name=a><option value=1>One<option value=2>Two</select>", {"a": "Two"}, "a=2"),
        ("<select name=a multiple><option>x<option selected>y<option>z</select>", {"a": ("x", "z")}, "a=x&a=z"),
        ("<input type=radio name=a value=1 checked><input type=radio name=a value=2>", {"a": "2"}, "a=2"),
        ("<input type=checkbox name=a><input type=checkbox name=b checked>", {"a": True, "b": False}, "a=on"),
        ("<textarea name=a>old</textarea>", {"a": "x\ny"}, "a=x%0D%0Ay"),
        ("<input name=a>", {"b": "SECRET"}, "the form has no field named 'b'"),
        ("<input name=a>", {"a": True}, "the field 'a' takes a text"),
        ("<select name=a><option>x</select>", {"a": "SECRET"}, "the field 'a' has no such choice; it offers: x"),
    ],
)
def test_fill_sets_or_chooses(fields, fill, result):
    assert sent(fields, fill) == result


def test_a_form_is_sent_in_the_pages_encoding():
    assert sent("<input name=q>", {"q": "通é한"}, "shift_jis") == "q=%92%CA%26%23233%3B%26%2354620%3B"


ONE_LINE = st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]))


@given(default=ONE_LINE, value=st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\r\n")))
def test_any_value_arrives_as_it_is(default, value):
    body = sent(f'<input type=hidden name=a value="{html.escape(default)}"><input name=b>', {"b": value})
    assert parse_qsl(body, keep_blank_values=True) == [("a", default), ("b", value)]


PIECES = """<form> </form> <table> <tr> <select~name=a> <option> <fieldset~disabled> <input~name=a~type=radio> <p~id=go>
    <button~id=go~form=f> <a~id=go~href=javascript:__doPostBack('','')> <input~id=go~type=image~formaction=//[>
    <form~id=go~method=post~enctype=multipart/form-data~accept-charset=x> <textarea~name=a> <svg> <template>""".split()


@given(st.lists(st.sampled_from(PIECES)), st.sampled_from([{}, {"a": "x"}, {"a": True}]))
def test_any_markup_gives_a_request_or_a_reason(pieces, fill):
    target = clicked("".join(pieces).replace("~", " "), fill)
    assert isinstance(target, str) or target.url.startswith("http://site.test/")
