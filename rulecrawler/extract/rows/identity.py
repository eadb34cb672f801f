"""When two rows are the same item.

Identities are stored. Changing what goes into one makes known items new again, so that needs a migration.
"""

import datetime as dt

from rulecrawler.core.item import Item
from rulecrawler.core.urls.identity import digest, link_identity
from rulecrawler.rules.rule import Rule


def identity(rule: Rule, title: str, url: str, date: dt.date | None, list_url: str) -> str:
    if rule.dedupe_by == "title":
        return digest(f"\n{rule.row.app_name}\n{title}\n{date}")
    link = link_identity(url, rule.ignore_params, list_url)
    return digest(link if rule.dedupe_by == "url" else f"{link}\n{title}")


def with_own_part(item: Item) -> Item:
    """For one of several rows that lead to different places in one page."""
    return item._replace(identity=digest(f"{item.identity}#{item.url.partition('#')[2]}"))
