"""Crawls that a person starts, and where each of them ends."""

from collections.abc import Sequence
from typing import NamedTuple

from flask import Blueprint, Response

from rulecrawler.store.rules.rules import last_run, rule_rows
from rulecrawler.web.admin.context import admin_context, go_to, t

routes = Blueprint("crawling", __name__)


class _Crawled(NamedTuple):
    rule_ids: list[int]
    are_new: bool


def start_crawl(rule_ids: Sequence[int], are_new: bool = False) -> Response:
    """Leads to a page that waits for it."""
    crawls = admin_context().crawls

    def crawl() -> _Crawled:
        crawls.run(rule_ids)
        return _Crawled(list(rule_ids), are_new)

    doing = t("Saved. The first crawl is running…") if are_new else t("Crawling…")
    return go_to(f"/admin/crawls/{admin_context().jobs.start('crawl', doing, crawl).key}")


@routes.post("/rules/<id:rule_id>/crawl")
def crawl_now(rule_id: int) -> Response:
    return start_crawl([rule_id])


@routes.get("/crawls/<key>")
def outcome(key: str) -> Response:
    """New rules that work end at their items and feed. Any other ends at its own page, which tells of the run."""
    crawled: _Crawled = admin_context().jobs.result("crawl", key)
    with admin_context().database.reading() as session:
        rows = rule_rows(session, crawled.rule_ids)
        failed = [row["id"] for row in rows if not (run := last_run(session, row["id"])) or not run.is_good]
    if failed and rows[1:]:
        return go_to("/admin", saved=len(rows), failed=len(failed))
    if failed or not rows or not crawled.are_new:
        return go_to(f"/admin/rules/{(failed or crawled.rule_ids)[0]}", done=not failed and "crawled")
    return go_to("/", app=rows[0]["app_name"], area=rows[0]["info_area"] if len(rows) == 1 else None)
