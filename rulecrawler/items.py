"""What a crawl hands on: the items of a page, and the result of a rule's run."""

import datetime as dt
from dataclasses import dataclass

from rulecrawler.tracking.result import Result


@dataclass
class NewItem:
    """An item that was just stored: what `-o` exports."""

    id: int
    rule_id: int
    app_name: str
    info_area: str | None
    title: str
    url: str
    delivery_date: dt.date | None


@dataclass(repr=False)
class Results:
    """The Scrapy item that carries finished runs from the spider to the pipeline."""

    results: list[Result]

    def __repr__(self) -> str:
        return f"<results of rules {', '.join(str(r.rule.id) for r in self.results)}>"
