"""A date in any language and form, with noise around it, comes back right or not at all."""

import datetime as dt

from babel.dates import format_date
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.reading import read

LANGUAGES = "en en_GB de fr es it pt nl pl cs ru uk tr hu sv fi el ro id vi zh ja ko ar he hi".split()
BEFORE = ["", "Published: ", "[", "发布时间：", "No. 7 | ", "(12) "]
AFTER = ["", "]", " | Views: 31", " 14:05", " (PDF, 12 kB)", " 浏览 8 次"]


@settings(max_examples=400)
@given(
    st.dates(dt.date(2001, 1, 1), dt.date(2024, 6, 1)),
    st.sampled_from(LANGUAGES),
    st.sampled_from(["medium", "long", "full"]),
    st.sampled_from(BEFORE),
    st.sampled_from(AFTER),
)
def test_a_date_is_right_or_null(day, language, form, before, after):
    text = before + format_date(day, form, language) + after
    page = f'<html lang="{language.replace("_", "-")}"><li><a href=1>Notice</a><i>{text}</i>'
    assert read(page, date_selector="i").items[0].date in (day, None), text
