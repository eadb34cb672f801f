"""Which of a rule's articles are to be read: those that are missing, and those that may have changed."""

import datetime as dt
from collections.abc import Mapping

from rulecrawler.core.errors import Status
from rulecrawler.rules.rule import Rule
from rulecrawler.store.db.connection import Session, as_date, stamp
from rulecrawler.store.items.article_status import TRIES, article_to_try
from rulecrawler.store.items.articles import Wanted, written_options

_A_DAY = dt.timedelta(hours=23)  # or a crawl that runs once a day would just miss every other turn
_LAST_RUN = "SELECT {} FROM crawl_runs WHERE rule_id = :rule ORDER BY id DESC LIMIT 1"

# Conditions on a listing `l`, its item `t` and its article `a`.
_IS_NEW = f"a.item_id IS NULL AND l.first_seen >= ({_LAST_RUN.format('started_at')})"
_MAY_HAVE_CHANGED = """l.withdrawn_at IS NULL AND (t.changed_at > COALESCE(a.asked_at, a.fetched_at)
    OR (t.first_seen > :young_since AND COALESCE(a.failed_at, a.fetched_at) < :a_day_ago))"""
_FAILED_AGAIN = f"a.status = 'ok' AND a.failed_at IS NOT NULL AND a.attempts < {TRIES}"  # its earlier text stands
_HAS_NEW_OPTIONS = (
    "COALESCE(l.article_wishes, '') <> :options AND a.status IN ('ok', 'not_text') AND a.failed_at IS NULL"
)
_KIND = f"""CASE WHEN {_IS_NEW} THEN 'new' WHEN ({_MAY_HAVE_CHANGED}) OR ({_FAILED_AGAIN}) THEN 'again'
    WHEN {{to_try}} OR ({_HAS_NEW_OPTIONS}) THEN 'earlier' END"""
_TRIES_SO_FAR = f"""CASE WHEN {_MAY_HAVE_CHANGED} THEN 0
    WHEN {{to_try}} OR ({_FAILED_AGAIN}) THEN COALESCE(a.attempts, 0) ELSE 0 END"""
_ITEMS = """listings l JOIN title_and_url t ON t.id = l.item_id LEFT JOIN articles a ON a.item_id = t.id
    WHERE l.rule_id = :rule AND NOT t.hidden"""


def is_down(session: Session, rule_id: int) -> bool:
    """Whether the last run could not fetch its list. A site that is down must not use up its articles' tries."""
    return session.value(_LAST_RUN.format("status"), rule=rule_id) == Status.FETCH_FAILED


def wanted_by(session: Session, rule: Rule, most: Mapping[str, int], now: dt.datetime) -> tuple[list[Wanted], int]:
    """The items to read after a rule's run, and how many more there are.

    `most` limits each kind, in the order of their turns: `new` in this run, to be read `again`, and `earlier`.
    """
    values = {
        "rule": rule.id,
        "options": written_options(rule),
        "young_since": stamp(now - dt.timedelta(days=rule.recheck_days)),
        "a_day_ago": stamp(now - _A_DAY),
    }
    kind_of, tries_so_far = (sql.format(to_try=article_to_try(now)) for sql in (_KIND, _TRIES_SO_FAR))
    counts = session.run(f"SELECT {kind_of}, count(*) FROM {_ITEMS} GROUP BY 1", **values)
    waiting = {kind: count for kind, count in counts if kind}
    wanted = []
    for kind in filter(waiting.get, most):
        # Of those that are read again, the one that has waited longest goes first, so that none is starved.
        order = "a.fetched_at" if kind == "again" else "a.item_id IS NULL"
        rows = session.run(
            f"""SELECT t.id, CAST(t.title AS text), CAST(t.url AS text), {tries_so_far}, a.item_id IS NOT NULL,
                    t.changed_at > a.asked_at,
                    COALESCE(CAST(t.delivery_date AS text), CAST(t.first_seen AS text))
                FROM {_ITEMS} AND {kind_of} = :kind ORDER BY {order}, t.id DESC LIMIT :most""",
            kind=kind,
            most=most[kind],
            **values,
        )
        for item_id, title, url, attempts, was_asked, is_amended, day in rows:
            wanted.append(Wanted(item_id, title, url, attempts, bool(was_asked), as_date(day), bool(is_amended)))
    return wanted, sum(waiting.values()) - len(wanted)
