"""Each NAME.toml here is a test: the page NAME.html (or .json, .xml, .js) must give its `items`.

With a `[rule]` table the page is read with those columns, and without one with the rule that `add` drafts.
CONTRIBUTING.md has the format.
"""

import datetime as dt
import tomllib
from pathlib import Path

import pytest

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.extract import extract
from rulecrawler.infer.draft.drafts import draft_rules
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule
from tests.support.reading import LIST, NOW

HERE = Path(__file__).parent


@pytest.mark.parametrize("path", sorted(HERE.rglob("*.toml")), ids=lambda path: path.stem)
def test_a_board_gives_its_items(path):
    case = tomllib.loads(path.read_text("utf-8"))
    [saved] = set(path.parent.glob(f"{path.stem}.*")) - {path}
    now = dt.datetime.combine(case.get("today", NOW.date()), NOW.timetz())
    page = Page(case.get("url", LIST), saved.read_bytes(), forced_encoding=case.get("rule", {}).get("encoding"))
    columns = case.get("rule") or drafted(page, now)
    rule = Rule(RuleRow({"app_name": "Site", "crawl_url": page.url, **columns}))
    read = [[item.title, item.url, str(item.date or "")] for item in extract(rule, page, now).items]
    assert read == case["items"]


def drafted(page, now):
    drafts = draft_rules(page, now, Budget())
    assert drafts.warnings == []
    return drafts.lists[0].columns
