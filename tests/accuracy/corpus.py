"""Labelled pages: each is a NAME.json with the expected items, in the format of the acceptance checks.

One without `expect`, or with `no_list`, has no list. The generated layouts of tests/support are always included.
"""

import datetime as dt
import gzip
import json
import zlib
from pathlib import Path
from typing import NamedTuple

from rulecrawler.core.page import Page

ORIGIN = "http://127.0.1.1:8000"


class Case(NamedTuple):
    name: str
    folder: str
    site: str
    page: Page
    expected: list  # of title, link and date; a date of None is not judged
    now: dt.datetime

    @property
    def is_set_aside(self):
        """A third of the sites of `more-pages` is used neither for development nor for fitting."""
        return self.folder == "more-pages" and zlib.crc32(self.site.encode()) % 3 == 0

    def is_read_by(self, rows):
        """Nine in ten of the items are found, and nine in ten of the rows are right, dates included."""
        days = {(title, url): day and str(day) for title, url, day in rows}
        right = sum((title, url) in days and day in (None, days[title, url]) for title, url, day in self.expected)
        return bool(self.expected) and right >= 0.9 * max(len(days), len(self.expected))


def load(folders):
    now = dt.datetime.now(dt.UTC)
    paths = (path for folder in folders for path in sorted(Path(folder).glob("*.json")))
    return [_case(path, now) for path in paths if not path.stem.endswith("-regex")]


def _case(path, now):
    labels = json.loads(path.read_text("utf-8"))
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
