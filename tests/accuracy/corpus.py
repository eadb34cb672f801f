"""Labelled pages: each is a NAME.json with the expected items, in the format of the acceptance checks.

One without `expect`, or with `no_list`, has no list.
"""

import datetime as dt
import gzip
import json
import re
import tarfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin

from rulecrawler.core.page import Page
from tests.support.drafting import LATER
from tests.support.layouts import LAYOUTS, entries, list_of, page_of, surrounded

ORIGIN = "http://127.0.1.1:8000"
MADE_UP = ("layouts", "generated")


class Case(NamedTuple):
    name: str
    folder: str
    site: str
    page: Page
    expected: list  # of title, link and date; a date of None is not judged
    now: dt.datetime
    optional: frozenset = frozenset()  # the links of side lists, which may be read too

    def is_read_by(self, rows):
        """Nine in ten of the items are found, and nine in ten of the rows are right, dates included."""
        days = {(title, url): day and str(day) for title, url, day in rows if url not in self.optional}
        right = sum((title, url) in days and day in (None, days[title, url]) for title, url, day in self.expected)
        return bool(self.expected) and right >= 0.9 * max(len(days), len(self.expected))


def load(folders):
    now = dt.datetime.now(dt.UTC)
    paths = (path for folder in folders for path in sorted(Path(folder).glob("*.json")))
    return [_case(path, now) for path in paths if not path.stem.endswith("-regex")]


def generated():
    for name, layout in LAYOUTS.items():
        page = page_of(surrounded(list_of(layout), layout.language))
        expected = [(title, url, day and str(day)) for title, url, day in entries(layout).values()]
        yield Case(name, "generated", name, page, expected, LATER)


def _first_snapshot(path, labels, now):
    """Of a board's history. Its items are undated, and a link to its own site is a path."""
    with tarfile.open(path.with_suffix(".tar.xz")) as archive:
        body = next(file.read() for member in archive if (file := archive.extractfile(member)))
    own_site = rb"(?:https?:)?//" + re.escape(labels["host"].encode()) + rb"(?![\w.-])"
    page = Page(
        ORIGIN + labels["address"], re.sub(own_site, ORIGIN.encode(), body), 200, {"content-type": labels["type"]}
    )
    rows = (labels["versions"][number] for number in labels["snapshots"][0]["rows"])
    expected = [(title, urljoin(ORIGIN, link), None) for _, link, title, *_ in rows]
    optional = {urljoin(ORIGIN, labels["versions"][number][1]) for number in labels["snapshots"][0]["also"]}
    optional -= {url for _, url, _ in expected}
    return Case(path.stem, path.parent.name, labels["host"], page, expected, now, frozenset(optional))


def _case(path, now):
    labels = json.loads(path.read_text("utf-8"))
    if "snapshots" in labels:
        return _first_snapshot(path, labels, now)
    address = labels.get("rule", {}).get("crawl_url", "{base}/2020/page.html")
    served = labels["runs"][0]["serve"][address.removeprefix("{base}")] if "runs" in labels else {}
    if "body" in served:
        body = served["body"].replace("{base}", ORIGIN).encode(served.get("charset", "utf-8"))
    else:
        file = path.parent / served.get("file", f"{path.stem}.html")
        body = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    headers = {name.lower(): value for name, value in served.get("headers", {}).items()}
    expected = [
        (item["title"], item["url"].replace("{base}", ORIGIN), item.get("date"))
        for item in ([] if "no_list" in labels else labels.get("expect", []))
    ]
    site = labels.get("source", {}).get("site", path.stem)
    return Case(
        path.stem, path.parent.name, site, Page(address.replace("{base}", ORIGIN), body, 200, headers), expected, now
    )
