"""A board of tenders with amounts, deadlines and references, whose dates count from today."""

import datetime as dt
import json

from tests.support.website import TODAY

ROWS = [  # title, budget, days to the deadline, status, reference
    ("Dredging of the inner basin", "£1.2m", 10, "Open", "T-5"),
    ("Repairs to the roof of the ferry terminal", "£640,000", 5, "Open", "T-4"),
    ("Supply of twelve mooring buoys", "£85,000", 3, "Open", "T-3"),
    ("Painting of the north lighthouse", "£900,000", 6, "Cancelled", "T-2"),
    ("Survey of the old breakwater", "£700,000", 40, "Open", "T-1"),
]
TITLES = [row[0] for row in ROWS]
FIELDS = {
    "budget": {"selector": ".budget", "type": "number"},
    "deadline": {"selector": ".deadline", "type": "date"},
    "status": ".status",
    "reference": ".reference",
}


def day(days):
    return TODAY + dt.timedelta(days)


def page(rows=ROWS):
    cells = "".join(
        f'<tr><td><a href="/tender/{100 + len(rows) - n}">{title}</a><td class=posted>{day(n * -2 + len(rows) - 8)}'
        f"<td class=budget>{budget}<td class=deadline>{day(days)}<td class=status>{status}<td class=reference>{key}"
        for n, (title, budget, days, status, key) in enumerate(rows)
    )
    headings = "<tr><th>Title<th>Published<th>Budget<th>Deadline<th>Status<th>Reference"
    return f"<html lang=en><title>Tenders - Port</title><h1>Tenders</h1><table>{headings}{cells}</table>"


def follow(app, site, **columns):
    site["/list"] = page()
    rule_id = app.add_rule(site.url(), item_selector="tr:has(a)", fields=json.dumps(FIELDS), **columns)
    app.crawl()
    return rule_id
