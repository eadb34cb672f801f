"""Lists that are written as data in a script."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulecrawler.core.errors import RunFailure
from rulecrawler.extract.parse.json_data import parse_json, parse_literal, unescaped
from tests.support.reading import links, titles

RULE = {"item_selector": "json:@", "title_selector": "json:title", "url_selector": "json:url"}
DATA = st.recursive(
    st.none() | st.booleans() | st.integers(-999, 999) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.from_regex(r"\A[a-m]{1,4}\Z"), inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.parametrize(
    "value",
    [
        "[{title: 'It\\'s open', url: \"1.htm\", top: !0, by: someone,},]",
        "[ // newest first\n {title: `It's` + ' open', /* ] */ url: '1.htm'}]",
        """JSON.parse('[{"title": "It\\u0027s open", "url": "1.htm"}]')""",
        json.dumps(json.dumps([{"title": "It's open", "url": "1.htm"}])),
    ],
)
def test_literals_and_json_inside_a_string(value):
    page = f"<html><script>var list = {value}; show(list);</script></html>"
    assert titles(page, area_begin="var list =", **RULE) == ["It's open"]


def test_what_a_regex_reads_out_of_a_string_is_unescaped():
    page = r"""<script>add("\u901a\u77e5 \"A\"", "news\/1.htm");</script>"""
    rule = {"item_regex": r"add\(.*?\);", "title_regex": r'\("(.*?)", ', "url_regex": r', "(.*?)"'}
    assert titles(page, **rule) == ['通知 "A"']
    assert links(page, **rule) == ["http://site.test/news/news/1.htm"]


def test_deep_data_is_refused_on_any_python():
    with pytest.raises(RunFailure, match="nested deeper"):
        parse_json("[" * 5000 + "]" * 5000)


def as_script(value):
    if isinstance(value, dict):
        return "{" + "".join(f"{key}: {as_script(member)}, " for key, member in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", /* } */ ".join(map(as_script, value)) + "]"
    if isinstance(value, str):
        return "'" + json.dumps(value)[1:-1].replace("'", "\\'") + "'"
    return json.dumps(value)


@given(st.lists(DATA, max_size=3))
def test_any_data_is_read_back_from_its_literal(data):
    assert parse_literal(as_script(data) + "; next()") == data


@given(st.text())
def test_any_escaped_text_is_read_back(text):
    assert unescaped(json.dumps(text)[1:-1]) == text


@given(st.text("[]{}'\"`\\/*:,a1 \n+", max_size=20))
def test_any_text_is_data_or_a_value_error(text):
    try:
        value = parse_json("[" + text)
    except ValueError:
        return
    assert isinstance(value, list)
