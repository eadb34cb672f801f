"""The size of a SQLite database over ten simulated years of 20 items a day, with and without `keep_days`."""

import datetime as dt
import tempfile
from pathlib import Path

from rulecrawler.core.item import Item
from rulecrawler.core.urls.identity import url_identity
from rulecrawler.store.db.migrate import open_database
from rulecrawler.store.items.items import Finder, ItemList, look_up_lists, store_items
from rulecrawler.store.items.retention import expire
from rulecrawler.store.rules.rules import insert_rule
from rulecrawler.store.search.index import index_pending

A_WEEK, YEARS = 140, 10
START = dt.datetime(2020, 1, 1, tzinfo=dt.UTC)


def megabytes_by_year(keep_days: int | None) -> list[float]:
    sizes, columns = [], {"app_name": "Site", "crawl_url": "http://site.test/", "item_selector": "li"}
    with tempfile.TemporaryDirectory() as folder, open_database(f"sqlite:///{Path(folder) / 'years.db'}") as database:
        with database.writing() as session:
            finder = Finder(insert_rule(session, columns | {"keep_days": keep_days}), "Site", None)
        for week in range(1, 52 * YEARS + 1):
            now, urls = START + dt.timedelta(weeks=week), [f"http://site.test/{week}/{n}" for n in range(A_WEEK)]
            items = [Item(f"Notice {url[16:]} about the harbour", url, now.date(), url_identity(url)) for url in urls]
            with database.writing() as session:
                [known] = look_up_lists(session, [(finder.rule_id, items)])
                store_items(session, [ItemList(finder, items, known, range(A_WEEK))], now)
                index_pending(session)
                expire(session, now, now.date())
                if week % 52 == 0:
                    sizes.append(session.value("PRAGMA page_count") * session.value("PRAGMA page_size") / 1e6)
    return sizes


if __name__ == "__main__":
    for days in (None, 365):
        print(f"keep_days {days}: MB after each year:", *(f"{size:.1f}" for size in megabytes_by_year(days)))
