"""The words, layout and times of alerts."""

import datetime as dt
import re
from itertools import pairwise
from zoneinfo import ZoneInfo

import lxml.html
import pytest
from babel.messages.extract import extract
from babel.messages.pofile import read_po
from hypothesis import given, settings
from hypothesis import strategies as st

from rulecrawler.core.errors import BadColumn
from rulecrawler.core.item import Change
from rulecrawler.core.resources import bundled
from rulecrawler.notify import formats
from rulecrawler.notify.digests import message, split
from rulecrawler.notify.formats import AlertWords
from rulecrawler.notify.limits import LIMITS, pasted_webhook
from rulecrawler.notify.message import Channel, DeliveryStatus
from rulecrawler.notify.schedules import next_time
from rulecrawler.store.alerts.pending import Alert
from rulecrawler.store.queries.entries import Entry
from rulecrawler.store.queries.item_parts import AttachedFile
from rulecrawler.store.queries.sections import Section

NOW = dt.datetime(2027, 1, 4, 9, tzinfo=dt.UTC)
ENGLISH, CHINESE = (AlertWords("Tenders", language, NOW.date()) for language in ("en", "zh"))


def item(title, number=1, section="Town", url=None, change=None, **more):
    entry = Entry(
        number, 0, title, url or f"http://town.test/{number}", None, NOW, [Section(section, "")], None, **more
    )
    return Alert(number, section, entry, change)


def body(style, *alerts):
    return message("", alerts, Channel(style, 10_000), ENGLISH).body


def test_a_digest_is_grouped_by_section_with_fields_and_attachments():
    more = {
        "fields": {"buyer": "Port", "fee": None},
        "attachments": [AttachedFile("http://t.test/a.pdf", "Plan", "ok")],
    }
    assert body("text", item("Roof", 1, **more), item("Gym", 2, "School"), item("Quay", 3)) == (
        "Town\n- Roof\n  buyer: Port\n  http://town.test/1\n  + Plan http://t.test/a.pdf\n"
        "- Quay\n  http://town.test/3\n\n"
        "School\n- Gym\n  http://town.test/2"
    )


@pytest.mark.parametrize(
    ("change", "english", "chinese"),
    [
        (
            ("changed", "deadline", "2027-01-15", "2027-02-01"),
            "deadline moved from January 15 to February 1",
            "deadline由1月15日调整为2月1日",
        ),
        (
            ("changed", "delivery_date", "2026-12-30", "2027-01-02"),
            "date moved from December 30, 2026 to January 2, 2027",
            "日期由2026年12月30日调整为2027年1月2日",
        ),
        (("changed", "title", "A {b}", "B"), "title changed from “A {b}” to “B”", "标题由“A {b}”改为“B”"),
        (("changed", "lot", None, "2027-13-01"), "lot is now “2027-13-01”", "lot现为“2027-13-01”"),
        (("changed", "text", "One.\nTwo.", None), "removed from the text: “One. Two.”", "正文删去：“One. Two.”"),
        (("withdrawn",), "withdrawn from the list", "已从列表中撤下"),
    ],
)
def test_changes_in_words(change, english, chinese):
    assert [wording.change(Change(1, 1, *change)) for wording in (ENGLISH, CHINESE)] == [english, chinese]


def test_every_message_is_translated():
    with open(formats.__file__, "rb") as source, (bundled("locales") / "zh/alerts.po").open("rb") as catalogue:  # noqa: PTH123
        used = {found[1] for found in extract("python", source, {"_": None, "_plural": (1, 2)})}
        assert used == {message.id for message in read_po(catalogue) if message.id and message.string}


@pytest.mark.parametrize("style", ["text", "markdown", "html"])
@pytest.mark.parametrize(
    "live",
    [
        *("@everyone", "@ALL", "@here", "@ann", "@所有人", "@**all**", "<@123>", "<@&7>", "<!channel>", "<#C1>"),
        *('<at user_id="all">', "<at>", "<users/all>", "<http://b.test|a>", '<a href="x">', "](http://b.test)"),
    ],
)
def test_nothing_from_a_page_is_live_in_a_chat_room(style, live):
    words = f"([a{live})" if live[0] != "@" else f"({live})"
    change = Change(2, 1, "changed", words, words, "b")
    text = body(
        style,
        item(words, 1, words, fields={words: words}, attachments=[AttachedFile("http://t.test/a", words, "ok")]),
        item("Quay", 2, change=change),
        Alert(3, message=words),
    )
    assert live not in text.replace("\\", "").replace("&lt;", "<").replace("&gt;", ">")


def test_ordinary_titles_stay_as_they_are_and_links_mention_nobody():
    title = "<Notice> A<B [2027] (draft), write to ann@example.org @ noon"
    assert body("text", item(title, url="http://t.test/@all?x=[a](b)")) == (
        f"Town\n- {title}\n  http://t.test/%40all?x=[a%5D(b)"
    )


def test_markdown_escapes_words_and_not_links():
    text = body("markdown", item("*New* [lot_1]", url="http://t.test/a_b-c.htm?x=(1)&y=2#top"))
    assert text == "**Town**\n- [\\*New\\* \\[lot\\_1\\]](http://t.test/a_b-c.htm?x=%281%29&y=2#top)"


def test_a_mail_shows_a_pages_text_as_text():
    words = '<script>"x"</script> @all'
    page = lxml.html.fromstring(
        body("mail", item(words, 1, words, 'http://t.test/"a', fields={words: words}), item("B", 2, url="javascript:b"))
    )
    assert (page.text_content().count(words), page.xpath("//a/@href")) == (4, ['http://t.test/"a'])


@settings(max_examples=50)
@given(
    st.lists(st.tuples(st.text("a通<_ ", min_size=1, max_size=60), st.sampled_from("AB")), min_size=1, max_size=30),
    st.builds(Channel, st.sampled_from(["text", "markdown", "mail"]), st.integers(100, 3000), st.integers(0, 20)),
)
def test_a_split_digest_holds_each_item_once_in_messages_that_fit(rows, channel):
    alerts = [item(title, number, section) for number, (title, section) in enumerate(rows)]
    parts = list(split(alerts, channel, ENGLISH))
    subject = ENGLISH.subject(alerts)
    assert sorted(one.id for part in parts for one in part) == list(range(len(rows)))
    assert all(len(part) == 1 or channel.fits(message(subject, part, channel, ENGLISH)) for part in parts)
    for part, following in pairwise(parts):
        assert not channel.fits(message(subject, [*part, following[0]], channel, ENGLISH))


@pytest.mark.parametrize("start", [dt.datetime(2027, 3, 26, tzinfo=dt.UTC), dt.datetime(2027, 10, 29, tzinfo=dt.UTC)])
def test_a_daily_time_comes_once_a_day_when_the_clocks_change(start):
    berlin, since, days = ZoneInfo("Europe/Berlin"), start, []
    for now in (start + dt.timedelta(minutes=20 * step) for step in range(1, 3 * 24 * 4)):
        if next_time("30 2 * * *", since, berlin) <= now:
            since = now
            days.append(now.astimezone(berlin).day)
    assert days == [start.day, start.day + 1, start.day + 2, (start + dt.timedelta(days=3)).day]


def test_a_schedule_is_in_the_zones_time():
    assert next_time("@daily", NOW, ZoneInfo("Asia/Shanghai")) == NOW.replace(hour=16)


@pytest.mark.parametrize(
    ("schedule", "cause"),
    [
        ("0 25 * * *", "'25' is no hour"),
        ("0 8 * * someday", "'someday' is no day of the week"),
        ("08:00", "five fields"),
        ("0 0 8 * * *", "five fields"),
        ("0 8 31 2 *", "never comes"),
    ],
)
def test_a_bad_schedule_names_the_cause(schedule, cause):
    with pytest.raises(BadColumn, match=re.escape(cause)):
        next_time(schedule, NOW, dt.UTC)


def test_webhooks_are_taken_as_pasted():
    ding, wecom = "https://ding.test/robot/send?access_token=a1", "https://we.test/cgi-bin/webhook/send?key=b-2"
    assert pasted_webhook(f"{ding}&secret=SEC9") == ("dingtalk://a1/?secret=SEC9", "notify_url", ding)
    assert pasted_webhook(wecom) == ("wecombot://b-2/", "api_url", wecom)
    assert [pasted_webhook(url) for url in ("https://we.test/hook?key=1", "json://h/robot/send?access_token=1")] == [
        None,
        None,
    ]


def test_an_address_typed_with_a_full_width_sign_is_no_webhook():
    assert pasted_webhook("https://ding.test／robot/send?access_token=a1") is None


def test_telegram_is_paced_by_chat_and_groups_more_slowly():
    url, limits = "https://telegram.test/bot1:a/sendMessage", LIMITS["NotifyTelegram"]
    person, group, again = (limits.turn_for(url, f'{{"chat_id": {chat}, "text": "a"}}') for chat in (7, -7, 7))
    assert (person == again, person.recipient == group.recipient) == (True, False)
    assert (person.pause >= 1, 60 / group.pause <= 20) == (True, True)
    assert LIMITS["NotifyFeishu"].status_of(11232) is DeliveryStatus.TARGET_DOWN
