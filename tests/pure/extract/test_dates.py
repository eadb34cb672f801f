import datetime as dt
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulecrawler.dates.formats import DateFormat
from rulecrawler.dates.parser import read_dates
from tests.support.reading import NOW, read


def days(*texts, date_format=None, now=NOW, language=""):
    found = read_dates([[text] for text in texts], date_format and DateFormat(date_format), now, language)
    return [day and str(day) for day in found.days]


@pytest.mark.parametrize(
    "text",
    """2024-03-05|[2024/3/5]|(2024.03.05)|2024. 3. 5.|2024 03 05|2024_03_05|20240305|202403051030|发布时间：2024-03-05
    |2024-03-05 23:50|2024-03-0510:20|2024-03-05 09:00-11:00|２０２４－０３－０５|24-03-05
    |24/03/05|24年3月5日|2024 年 3 月 5 日
    |2024年03月05日08时15分|二〇二四年三月五日|2024년 3월 5일|令和6年3月5日|R6.3.5|民國113年3月5日|113/03/05|113.3.5
    |05 2024-03|2024-03 05|03-05 2024|05.03.2024|5.3.2024|05.03.24|March 5, 2024|Posted on March 5th, 2024 by X
    |5 Mar 2024|05-Mar-24|2024-Mar-05|Tue, 05 Mar 2024 10:00:00 GMT|Tue Mar 05 10:00:00 CST 2024|5. März 2024
    |mardi 5 mars 2024|5 de marzo de 2024|5 de março de 2024|5 marzo 2024|5 maart 2024|5 марта 2024 г.|5 marca 2024
    |1709640000|1709640000000|/Date(1709640000000)/|[03-05]|3月5日|三月五日|March 5|5 March|03-05 10:20""".split("|"),
)
def test_forms(text):
    assert days(text.strip()) == ["2024-03-05"]


@pytest.mark.parametrize(
    ("text", "back"),
    [
        *[(text, 0) for text in ("今天", "刚刚", "3小时前", "5 minutes ago", "Today 10:20", "heute", "半小时前")],
        *[(text, 1) for text in ("昨天 09:30", "yesterday", "13 hours ago", "вчера", "어제", "a day ago")],
        *[(text, 3) for text in ("3天前", "3日前", "3일 전", "Posted 3 days ago by X", "72小時前", "三天前")],
        *[(text, 3) for text in ("vor 3 Tagen", "il y a 3 jours", "hace 3 días", "3 дня назад", "3 giorni fa")],
        ("前天", 2),
        ("2 weeks ago", 14),
        ("1个月前", 31),
    ],
)
def test_relative_phrases(text, back):
    assert days(text) == [str(NOW.date() - dt.timedelta(back))]


@pytest.mark.parametrize(
    "text",
    "|1234|12|May|第12期|2024-13-05|2024-02-30|2024-01-122|2024-03|March 2024|2024年|pending|We may sue|10:20|v3.5"
    "|13800138000|192.168.1.10|浏览 1234 次|2023-2024|00-00-00|31 February 2024".split("|"),
)
def test_never_a_guess(text):
    assert days(text) == [None]


def test_a_day_without_a_year_is_at_most_a_week_ahead():
    assert days("06-22", "06-23", "02-29") == ["2024-06-22", "2023-06-23", "2024-02-29"]
    assert days("01-02", "12-30", now=NOW.replace(month=12, day=30)) == ["2025-01-02", "2024-12-30"]


def test_other_rows_decide_the_order():
    assert days("03/05/2024", "28/04/2024") == ["2024-05-03", "2024-04-28"]
    assert days("03/05/2024", "04/28/2024") == ["2024-03-05", "2024-04-28"]
    assert days("03/05/2024", "28/04/2024", "04/28/2024") == [None, "2024-04-28", "2024-04-28"]
    assert days("03/05/24", "04/28/24") == ["2024-03-05", "2024-04-28"]
    assert days("12-06-05", "12-05-28") == ["2012-06-05", "2012-05-28"]


def test_an_undecided_order_keeps_the_item_and_asks_for_a_format():
    found = read("<li><a href=1>A</a><i>03/05/2024</i><li><a href=2>B</a><i>04/04/2024</i>", date_selector="i")
    assert [item.date for item in found.items] == [None, dt.date(2024, 4, 4)]
    assert "date_format" in found.notes[0]


def test_instants_fall_on_the_day_of_the_zone():
    now = NOW.astimezone(ZoneInfo("Asia/Shanghai"))
    texts = "2024-03-04T17:30:00Z", "2024-03-05 23:50", "1709573400", "Mon, 04 Mar 2024 12:30:00 -0500"
    assert days(*texts, now=now) == ["2024-03-05"] * 4


def test_the_zone_decides_today():
    found = read("<li><a href=1>A</a><i>today</i>", date_selector="i", timezone="Pacific/Kiritimati")
    assert found.items[0].date == dt.date(2024, 6, 16)


@pytest.mark.parametrize(
    "text",
    """March 5-7, 2024|March 5 – April 2, 2024|5-7 March 2024|5 March to 2 April 2024|5.-7.3.2024|05.03.-07.03.2024
    |2024-03-05 ~ 2024-03-07|2024年3月5日至7日|2024年3月5日-2024年4月1日|du 5 au 7 mars 2024|5. bis 7. März 2024
    |Tuesday, March 5 - Thursday, March 7, 2024|March 5, 6 and 7, 2024""".split("|"),
)
def test_a_range_gives_its_first_day(text):
    assert days(text.strip()) == ["2024-03-05"]


def test_a_range_over_new_year_starts_in_the_year_before():
    assert days("December 30 - January 2, 2024", "30 December - 2 January 2024") == ["2023-12-30"] * 2


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("hr", "5. listopada 2023.", "2023-10-05"),
        ("pl", "5 listopada 2023", "2023-11-05"),
        ("cs", "5. listopadu 2023", "2023-11-05"),
        ("tr", "5 Mart 2024", "2024-03-05"),
        ("tr", "5 NİSAN 2024", "2024-04-05"),
        ("vi", "ngày 5 tháng 3 năm 2024", "2024-03-05"),
        ("th", "5 มี.ค. 2567", "2024-03-05"),
        ("th", "๕ มีนาคม พ.ศ. ๒๕๖๗", "2024-03-05"),
        ("th", "05/03/2567", "2024-03-05"),
        ("fa", "۱۴۰۲/۱۲/۱۵", "2024-03-05"),
        ("fa", "۱۵ اسفند ۱۴۰۲", "2024-03-05"),
        ("ar", "٥ مارس ٢٠٢٤", "2024-03-05"),
        ("ar", "24 شعبان 1445", "2024-03-05"),
        ("he", "\u200f25\u200f/03\u200f/2024", "2024-03-25"),
        ("hi", "५ मार्च २०२४", "2024-03-05"),
        ("en", "1402/12/15", None),
    ],
)
def test_the_language_settles_months_and_calendars(language, text, expected):
    assert days(text, language=language) == [expected]


def test_the_page_says_its_language_or_its_other_rows_show_it():
    rows = "<li><a href=1>A</a><i>5. listopada 2023.</i>"
    assert read(f"<html lang=hr-HR>{rows}", date_selector="i").items[0].date == dt.date(2023, 10, 5)
    assert days("5. listopada 2023.", "7. siječnja 2023.", "2. ožujka 2023.")[0] == "2023-10-05"


@pytest.mark.parametrize(
    "text",
    ["March 4, 2024 8:00 pm EST", "04.03.2024 23:30 GMT-3", "6 March 2024 01:00 JST", "/Date(1709600400000+0800)/"],
)
def test_zone_names_move_the_day(text):
    assert days(text) == ["2024-03-05"]


@pytest.mark.parametrize(
    "text",
    [
        "No. 23-10-12, filed March 5, 2024",
        "CV-2023-10-12 | 2024-03-05",
        "22-1234 (Mar. 5, 2024)",
        "2024-03-05 #2023-1-2",
    ],
)
def test_a_case_number_beside_a_date_is_no_date(text):
    assert days(text) == ["2024-03-05"]


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("last spring", "2023-03-05"),
        ("Mar 5", "2023-03-05"),
        ("03/05/2023", "2023-03-05"),
        ("6 March 2023", "2023-03-06"),
    ],
)
def test_a_time_element_gives_its_attribute_where_its_text_leaves_the_day_open(shown, expected):
    row = f"<li><a href=1>A</a><time datetime=2023-03-05>{shown}</time>"
    assert str(read(row, date_selector="time").items[0].date) == expected


def test_date_format():
    texts = "03/05/2024", "Posted: 3/5/2024 by X", "2024-03-05", "13/05/2024"
    assert days(*texts, date_format="%m/%d/%Y") == ["2024-03-05", "2024-03-05", None, None]
    assert days("29.02", "30.12", date_format="%d.%m") == ["2024-02-29", "2023-12-30"]
    assert days("04.03.2024 23:00 -0500", date_format="%d.%m.%Y %H:%M %z") == ["2024-03-05"]


def test_the_text_is_cleaned_before_date_format_reads_it():
    row = "<li><a href=1>A</a><div><p>03/05</p>&nbsp;\n<b>2024</b></div>"
    assert read(row, date_selector="div", date_format="%m/%d %Y").items[0].date == dt.date(2024, 3, 5)


FORMS = "%Y-%m-%d|%Y/%-m/%-d|%Y%m%d|%Y年%-m月%-d日|%d.%m.%Y|%B %-d, %Y|%-d %b %Y|%Y-%m-%dT12:00:00+00:00".split("|")


@given(
    st.dates(dt.date(1990, 1, 1), dt.date(2099, 1, 1)),
    st.sampled_from(FORMS),
    st.sampled_from(["{}", "[{}]", "日期：{}", "Posted {} by us", "({}) 浏览"]),
)
def test_any_day_is_read_back(day, form, label):
    assert days(label.format(day.strftime(form))) == [str(day)]


@given(
    st.lists(st.dates(dt.date(2000, 1, 1), dt.date(2030, 1, 1)), min_size=1), st.sampled_from(["%d/%m/%Y", "%m/%d/%Y"])
)
def test_slashes_are_right_or_null(written, form):
    assert all(
        got in (None, str(day)) for day, got in zip(written, days(*(f"{d:{form}}" for d in written)), strict=True)
    )


@given(st.lists(st.sampled_from([*"0123456789-/.: 年月日T+Z十〇前", "2024", "may", "ago", "令和", "days", "٣", "²"])))
def test_no_text_raises(pieces):
    assert len(days("".join(pieces))) == 1
