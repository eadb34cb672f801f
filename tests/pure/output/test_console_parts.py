"""The console's throttle, logins, jobs and translations."""

import pickle
import re
import threading

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

from rulecrawler.core.errors import BadRule
from rulecrawler.core.i18n import translated
from rulecrawler.core.text.display import counted
from rulecrawler.rules.columns import COLUMNS
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule
from rulecrawler.web.admin import jobs
from rulecrawler.web.admin import throttle as limits
from tests.support.product import ROOT


def test_every_message_has_its_translation_and_no_other_is_kept():
    methods = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]
    found = extract_from_dir(ROOT / "rulecrawler/web/admin", methods, {"**.html": {"silent": "false"}}, {"t": None})
    messages = {message for _, _, message, *_ in found if message} | {column.help for column in COLUMNS.values()}
    with (ROOT / "rulecrawler/locales/zh/console.po").open("rb") as source:
        chinese = {message.id: message.string for message in read_po(source) if message.id and message.string}
    assert set(chinese) == messages
    for english, translation in chinese.items():
        assert set(re.findall(r"\{.*?\}", english)) == set(re.findall(r"\{.*?\}", translation)), english


def test_every_diagnosis_has_its_translation_with_the_same_facts():
    found = extract_from_dir(ROOT / "rulecrawler", keywords={"Phrase": None})
    counts = {counted(number, noun).template for number in (1, 2) for noun in ("row", "link", "item")}
    with (ROOT / "rulecrawler/locales/zh/problems.po").open("rb") as source:
        chinese = {message.id: message.string for message in read_po(source) if message.id and message.string}
    assert set(chinese) == {message for _, _, message, *_ in found if not message.startswith("{0:,} ")} | counts
    for english, translation in chinese.items():
        assert set(re.findall(r"\{\d.*?\}", english)) == set(re.findall(r"\{\d.*?\}", translation)), english


def test_a_diagnosis_is_translated_with_its_parts_after_a_way_through_another_process():
    with pytest.raises(BadRule) as bad:
        Rule(RuleRow({"app_name": "A", "crawl_url": "http://a.test/", "item_regex": "(", "fields": '{"{0}": 1}'}))
    problems = {one.column: one.detail for one in pickle.loads(pickle.dumps(bad.value)).problems}
    assert problems["item_regex"] == "a ( is never closed"
    assert translated(problems["item_regex"], "zh") == "有一个 ( 没有闭合"
    assert translated(problems["fields"], "zh").startswith("“{0}”：必须是选择器")


def test_guessing_is_throttled_by_address_and_by_name_until_the_window_has_passed():
    time = 0
    throttle = limits.Throttle(lambda: time)
    assert sum(throttle.admits("192.0.2.1", "alex") for _ in range(50)) == limits.MOST_OF_BOTH
    assert throttle.admits("192.0.2.2", "alex")
    assert sum(throttle.admits(f"2001:db8::{n}", f"name {n}") for n in range(50)) == limits.MOST_OF_AN_ADDRESS
    assert sum(throttle.admits(f"198.51.100.{n}", "kim") for n in range(200)) == limits.MOST_OF_A_NAME
    assert all(throttle.admits(f"::ffff:203.0.113.{n}", f"name {n}") for n in range(50))
    time += limits.WINDOW_SECONDS
    assert throttle.admits("192.0.2.1", "alex")


def test_jobs_are_bounded_and_the_one_in_use_is_kept():
    board, release = jobs.Jobs(), threading.Event()
    waiting = [board.start("slow", "", release.wait, str(n)) for n in range(jobs.MOST_UNFINISHED)]
    assert board.start("slow", "", release.wait, "0") is waiting[0]
    with pytest.raises(jobs.Busy):
        board.start("slow", "", release.wait)
    with pytest.raises(jobs.Unfinished):
        board.result("slow", "0")
    release.set()
    assert all(job.future.result(30) for job in waiting)
    for _ in range(jobs.MOST_KEPT):
        assert isinstance(board.start("quick", "", lambda: 1 / 0).future.exception(30), ZeroDivisionError)
        assert board.result("slow", "0") is True
    with pytest.raises(jobs.Forgotten):
        board.result("slow", "1")
