"""Amounts and closing times as fields."""

import json

import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from rulecrawler.rules.field_types import to_json
from tests.support.reading import read


def values(texts, language="", timezone=None, **field):
    rows = "".join(f"<li><a href={n}>Notice {n}</a><i>{text}</i>" for n, text in enumerate(texts))
    fields = json.dumps({"it": {"selector": "i", "type": "number", **field}})
    items = read(f'<html lang="{language}">{rows}', fields=fields, timezone=timezone).items
    return [to_json(item.fields or {}).get("it") for item in items]


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        *[("1,250,000", 1250000), ("1.250.000,50 €", 1250000.5), ("£1.2m", 1200000), ("128.5万元", 1285000)],
        *[("1.2亿", 120000000), ("£100,000 - £250,000", 250000), ("1.250", None), ("n/a", None)],
    ],
)
def test_an_amount_is_right_or_null(text, amount):
    assert values([text]) == [amount]


def test_the_language_the_other_rows_and_the_unit_count():
    assert (values(["1.250"], "de"), values(["1.250", "3.5"]), values(["12.5"], unit=10000)) == (
        [1250],
        [1.25, 3.5],
        [125000],
    )


@given(st.decimals(0, 10**10, places=2), st.sampled_from(["en", "de", "fr", "es", "ru", "zh", "it"]))
def test_a_number_in_its_languages_form_comes_back(number, language):
    assert values([format_decimal(number, locale=language)], language) == [float(number)]


def test_a_closing_time_has_the_rules_zone():
    found = values(["15 January 2027 12:00", "2027-01-16"], timezone="Europe/Berlin", type="datetime")
    assert found == ["2027-01-15T12:00+01:00", "2027-01-16"]
