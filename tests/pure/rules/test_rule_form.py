"""A rule in a form: its secrets are concealed, and only what was typed changes."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulecrawler.rules.columns import COLUMNS
from rulecrawler.rules.form import Typed, as_text, changes_of
from rulecrawler.rules.secrets import UnknownMask, masked_column, unmasked_column

URL = "https://me:pw@site.test/list?jwt=SECRET&page={page}&key={secret:KEY}&cat=3&tag=A1&tag=B2"
STEPS = json.dumps(
    [
        {"open": "https://site.test/in?code=SECRET"},
        {"click": "#go", "fill": {"user": "me", "pass": "SECRET", "pin": 1234, "x": "{kept:x}"}},
    ]
)


def test_an_address_shows_all_but_what_may_be_secret():
    shown = "https://***@site.test/list?jwt=***&page={page}&key={secret:KEY}&cat=3&tag=***&tag=***"
    assert masked_column("crawl_url", URL) == shown
    assert unmasked_column("crawl_url", shown.replace("/list", "/news"), URL) == URL.replace("/list", "/news")
    assert unmasked_column("crawl_url", shown.replace("jwt=***", "jwt=new"), URL) == URL.replace("SECRET", "new")
    assert masked_column("page_url", "http://site.test/a;jsessionid=SECRET") == "http://site.test/a;jsessionid=***"
    assert masked_column("page_url", "http://site.test/a?SECRET") == "http://site.test/a?***"


@pytest.mark.parametrize("typed", ["http://site.test/?other=***", "http://site.test/?tag=***", "http://a/?jwt=***x"])
def test_a_mask_that_stands_for_nothing_or_for_several_values_is_refused(typed):
    with pytest.raises(UnknownMask):
        unmasked_column("crawl_url", typed, URL)


def test_steps_keep_their_values_when_others_are_put_before_them():
    shown = json.loads(masked_column("steps_before", STEPS))
    assert shown[1] == {"click": "#go", "fill": {"user": "***", "pass": "***", "pin": "***", "x": "{kept:x}"}}
    typed = json.dumps([{"wait": "p"}, *shown])
    assert json.loads(unmasked_column("steps_before", typed, STEPS)) == [{"wait": "p"}, *json.loads(STEPS)]


@pytest.mark.parametrize(
    "steps", [STEPS, STEPS[:-3], '{"fill": "SECRET"}', '[{"fil": {"pass": "SECRET"}}]', "[" * 10**5]
)
def test_no_steps_show_a_secret_however_wrong_they_are(steps):
    assert "SECRET" not in masked_column("steps_after", steps)


@given(st.lists(st.sampled_from([*"aB7=&?#;@/:{}", "key=", "%3F", "{today:%Y}"]), max_size=20).map("".join))
def test_any_address_keeps_its_secrets_through_an_edit(rest):
    url = f"http://{rest}"
    typed = masked_column("crawl_url", url).replace("http", "https", 1)
    assert unmasked_column("crawl_url", typed, url) == f"https://{rest}"


@given(st.dictionaries(st.sampled_from(list(COLUMNS)), st.none() | st.booleans() | st.integers() | st.text()))
def test_a_form_that_is_sent_back_untouched_changes_nothing(row):
    texts = {name: as_text(name, row.get(name)).replace("\n", "\r\n") for name in COLUMNS}
    assert changes_of(Typed(texts), row) == ({}, [], {})


def test_texts_become_values_of_their_columns():
    row = {"headers": "{}", "proxy": "p", "post_body": "b", "notes": "old", "enabled": True}
    texts = {"headers": " ", "post_body": "c", "notes": "", "enabled": "false", "max_pages": " 3", "page_step": "x"}
    typed = Typed(texts | {"app_name": " Port\0 ", "area_end": " </ul>"}, removed=["proxy", "crawl_url"])
    assert changes_of(typed, row).columns == {
        "app_name": "Port",
        "enabled": False,
        "notes": None,
        "area_end": " </ul>",
        "max_pages": 3,
        "post_body": "c",
        "proxy": None,
        "page_step": "x",
    }
