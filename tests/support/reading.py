"""Reading a page with a rule, with no network and no database."""

import datetime as dt

import pytest

from rulecrawler.core.errors import RunFailure
from rulecrawler.core.page import Page
from rulecrawler.extract import extract
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule

NOW = dt.datetime(2024, 6, 15, 12, tzinfo=dt.UTC)
LIST = "http://site.test/news/list.html"


def rule(**columns):
    rows = {} if "item_regex" in columns else {"item_selector": "li"}
    return Rule(RuleRow({"app_name": "Site", "crawl_url": LIST, **rows, **columns}))


def read(body, headers=None, now=NOW, **columns):
    checked = rule(**columns)
    if isinstance(body, str):
        body, headers = body.encode(), {"content-type": "text/html; charset=utf-8"}
    return extract(checked, Page(LIST, body, headers=headers or {}, forced_encoding=checked.source.encoding), now)


def titles(body, **columns):
    return [item.title for item in read(body, **columns).items]


def links(body, **columns):
    return [item.url for item in read(body, **columns).items]


def failure(body, **columns):
    with pytest.raises(RunFailure) as caught:
        read(body, **columns)
    return caught.value
