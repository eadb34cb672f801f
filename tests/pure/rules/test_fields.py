"""A rule's extra fields: how the column is checked, and what rows and articles give."""

import datetime as dt
import json
import pickle

import pytest

from rulecrawler.core.errors import BadRule
from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.extract import extract
from rulecrawler.extract.rows.extra_fields import read_article_fields
from tests.support.reading import LIST, NOW, read, rule

DUE = {"due": {"selector": "i", "type": "date"}}


def values(body, fields, **columns):
    return [item.fields for item in read(body, fields=json.dumps(fields), **columns).items]


def in_article(body, item_date=None, **field):
    checked = rule(fields=json.dumps({"it": {"in": "article", **field}, "buyer": "b"}))
    return read_article_fields(checked, Page(LIST, body.encode()), NOW, item_date, budget=Budget())


@pytest.mark.parametrize(
    ("fields", "told"),
    [
        ("{buyer: 1}", "it is not JSON"),
        ('["td"]', "must be a JSON object"),
        ('{"a": "td", "a": "th"}', "'a' is there twice"),
        ('{"buyer": 3}', "'buyer': it must be a selector"),
        ('{"buyer": "td["}', "'buyer': selector can't be used"),
        ('{"buyer": {"regex": "("}}', "'buyer': regex can't be used"),
        ('{"buyer": {"regex": 5}}', "'buyer': regex must be text"),
        ('{"buyer": {"selektor": "td"}}', "'buyer': 'selektor' is not one of the keys"),
        ('{"due": {"type": "date"}}', "'due': it needs a selector, a regex or both"),
        ('{"due": {"selector": "td", "type": "day"}}', "'due': type must be text, date, datetime or number, not 'day'"),
        ('{"due": {"selector": "td", "in": []}}', "'due': in must be row or article"),
        ('{"due": {"selector": "td", "format": "%d/%m"}}', "'due': format needs"),
        ('{"due": {"selector": "td", "type": "date", "format": "%Q"}}', "'due': format can't be used"),
        ('{"title": "td"}', "'title': every item has that already"),
        ('{"a\\u0000": "td"}', "printable characters"),
        ('{"": "td", "b": 1}', "printable characters; 'b': it must be"),
    ],
)
def test_a_bad_column_names_the_key_and_the_cause(fields, told):
    with pytest.raises(BadRule, match="fields can't be used") as caught:
        rule(fields=fields)
    assert told in str(caught.value)


def test_a_field_in_the_article_makes_the_rule_read_articles():
    checked = pickle.loads(pickle.dumps(rule(fields='{"lot": {"selector": "b", "in": "article"}}')))
    assert checked.reads_articles
    assert checked.fields["lot"].in_article
    assert not rule(fields='{"lot": "b"}').reads_articles


def test_a_field_that_cannot_be_read_is_null_and_costs_no_item():
    body = "<li><a href=1>One</a><b>R&amp;D [east]</b><i>15 Jan 2027</i> No. 7<li><a href=2>Two</a><i>soon</i>"
    fields = {"buyer": "b", "number": {"regex": r"No\. (\d+)"}, "lot": {"selector": "b", "regex": r"\[.*\]"}, **DUE}
    assert values(body, fields) == [
        {"buyer": "R&D [east]", "number": "7", "lot": "[east]", "due": "2027-01-15"},
        dict.fromkeys(fields),
    ]
    assert read(body).items[0].fields is None


def test_fields_of_json_rows():
    body = '[{"t": "One", "u": "/1", "sum": 1200, "end": "/Date(1799971200000)/"}]'
    fields = {"sum": "json:sum", "due": {"selector": "json:end", "type": "date"}}
    columns = {"item_selector": "json:@", "title_selector": "json:t", "url_selector": "json:u"}
    assert values(body, fields, **columns) == [{"sum": "1200", "due": "2027-01-15"}]


@pytest.mark.parametrize(
    ("posted", "due", "day"),
    [
        ("", "Jan 15", "2025-01-15"),
        ("", "9月1日", "2024-09-01"),
        ("", "June 12", "2024-06-12"),
        ("2024-01-03", "Jan 15", "2024-01-15"),
        ("2023-12-20", "01-15", "2024-01-15"),
        ("2021-12-20", "Feb 29", "2024-02-29"),
        ("2024-06-01", "15 Jan 2024", "2024-01-15"),
        ("2020-06-01", "yesterday", "2024-06-14"),
    ],
)
def test_a_missing_year_is_the_one_that_follows_the_items_date(posted, due, day):
    body = f"<li><a href=1>One</a><u>{posted}</u><i>{due}</i>"
    assert values(body, DUE, date_selector="u") == [{"due": day}]


def test_the_order_of_a_fields_dates_comes_from_its_column_or_a_format():
    one, other = "<li><a href=1>One</a><i>03/04/2027</i>", "<li><a href=2>Two</a><i>{}</i>"
    assert values(one, DUE) == [{"due": None}]
    assert values(one + other.format("25/04/2027"), DUE)[0] == {"due": "2027-04-03"}
    mixed = values(one + other.format("2027-05-06"), DUE, date_format="%m/%d/%Y")
    assert mixed == [{"due": "2027-03-04"}, {"due": "2027-05-06"}]
    assert values(one, {"due": {**DUE["due"], "format": "%d/%m/%Y"}}) == [{"due": "2027-04-03"}]


@pytest.mark.parametrize("selector", ["dt b", "xpath:following-sibling::dd[1]"])
def test_a_changed_field_alone_is_read_again(selector):
    checked = rule(item_selector="dt", fields=json.dumps({"buyer": selector}))
    body = "<dl><dt><a href=1>One</a><b>{}</b><dd>{}</dl>"
    changed = ("New", "Old") if selector == "dt b" else ("Old", "New")
    before = extract(checked, Page(LIST, body.format("Old", "Old").encode()), NOW)
    after = extract(checked, Page(LIST, body.format(*changed).encode()), NOW, known=before.source_digest)
    assert [item.fields for item in after.items] == [{"buyer": "New"}]


def test_fields_of_an_article():
    body = "<html><body><p>Ref. A-1</p><p><b>Closes:</b> <span>Jan 15</span></p><p>Ref. B-2</p></body></html>"
    assert in_article(body, regex=r"Ref\. ([^<]+)") == {"it": "A-1"}
    assert in_article(body, selector="p", regex=r"B-\d") == {"it": "B-2"}
    assert in_article(body, selector="table") == {"it": None}
    assert in_article(body, regex=r"Closes: ([^\n]+)", type="date") == {"it": "2025-01-15"}
    assert in_article(body, dt.date(2024, 1, 2), selector="span", type="date") == {"it": "2024-01-15"}
