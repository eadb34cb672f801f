"""What a rule's steps and placeholders may be, and how their values are escaped."""

import json
from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulecrawler.core.errors import BadRule
from rulecrawler.rules.request.source import source_of
from rulecrawler.rules.request.templates import Values
from tests.support.reading import LIST, NOW


def source(**columns):
    texts = {name: json.dumps(value) if isinstance(value, list | dict) else value for name, value in columns.items()}
    return source_of({"crawl_url": LIST, **texts})


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"steps_before": "[{"}, "it is not JSON"),
        ({"steps_before": {"open": "/"}}, "it must be a JSON array"),
        ({"steps_before": [{"click": "a"}]}, "step 1: there is no page yet"),
        ({"steps_after": [{"open": "/"}, {"clik": "a"}]}, "step 2: it must be an object with one of open, click"),
        ({"steps_after": [{"open": "/", "click": "a"}]}, "step 1: it must be an object with one of"),
        ({"steps_after": [{"open": "file:///list"}]}, "step 1: open takes an http(s) address"),
        ({"steps_after": [{"click": "a["}]}, "step 1: css selector"),
        ({"steps_after": [{"click": "a", "fil": {}}]}, "step 1: click takes no 'fil'"),
        ({"steps_after": [{"click": "a", "fill": {"pw": {"SECRET": 1}}}]}, "step 1: the value for 'pw'"),
        ({"steps_after": [{"keep": "a"}]}, "step 1: keep needs a selector or a regex"),
        ({"steps_after": [{"keep": "a", "regex": "("}]}, "step 1: "),
        ({"steps_after": [{"wait": "a"}]}, "step 1: wait needs render"),
        ({"steps_after": [{"open": "/"}] * 51}, "more steps than the limit of 50"),
        ({"steps_after": [{"open": "/{kept:a}"}, {"keep": "a", "regex": "a"}]}, "step 1: no earlier step keeps"),
        ({"post_body": "{kept:a}", "steps_after": [{"keep": "a", "regex": "a"}]}, "no earlier step keeps {kept:a}"),
        ({"headers": {"X": "{kept:typo}"}}, "no earlier step keeps {kept:typo}"),
        ({"crawl_url": "http://{secret:HOST}/"}, "with its host written out"),
        ({"next_page_url": "/more"}, "it must hold {page}"),
        ({"page_step": 0}, ""),
    ],
)
def test_a_mistake_is_named(columns, words):
    with pytest.raises(BadRule) as caught:
        source(**columns)
    assert str(caught.value).startswith(f"{next(iter(columns))} can't be used")
    assert words in str(caught.value)
    assert "SECRET" not in str(caught.value)


WORDS = st.sampled_from(["open", "click", "keep", "wait", "fill", "selector", "regex", "a", "/{kept:a}", "{today:%}"])
ANY_JSON = st.recursive(
    WORDS | st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=4,
)


@given(st.lists(st.dictionaries(WORDS, ANY_JSON, max_size=2), max_size=2))
def test_any_json_is_steps_or_a_bad_rule(steps):
    with suppress(BadRule):
        assert len(source(steps_after=steps).steps) == len(steps)


@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1) | st.sampled_from(["{page}", "{secret:B}"]))
def test_a_value_arrives_as_it_is_in_an_address_a_form_and_json(value):
    values = Values(secrets={"A": value, "B": "other"})
    as_form = source(crawl_url=LIST + "?a={secret:A}", post_body="a={secret:A}").address(1, NOW, values)
    as_json = source(post_body='{"a": "{secret:A}", "p": {page}}').address(2, NOW, values)
    assert parse_qsl(urlsplit(as_form.url).query) == parse_qsl(as_form.body) == [("a", value)]
    assert json.loads(as_json.body) == {"a": value, "p": 2}


def test_a_secret_may_go_to_the_origins_that_the_rule_names_and_never_down_to_http():
    named = source(crawl_url="https://a.test/", steps_before=[{"open": "http://b.test/"}])
    urls = "https://a.test/x", "http://a.test/x", "http://b.test/x", "https://b.test/x", "https://www.a.test/"
    assert not named.is_own("https://a.test:8443/")
    assert [named.is_own(url) for url in urls] == [True, False, True, True, False]
