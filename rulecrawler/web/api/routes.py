"""`/api`: items and changes in the order of their arrival, and the rules' health."""

import datetime as dt
import json
from collections.abc import Iterable
from itertools import islice
from typing import Any

from flask import Blueprint, Response, abort, current_app

from rulecrawler.core.text.display import printable
from rulecrawler.store.queries import cursors
from rulecrawler.store.queries.entries import entries_by_id, record
from rulecrawler.tracking.health.status import HealthStatus
from rulecrawler.web.api.openapi import DEFAULT_LIMIT, LARGEST_LIMIT, description
from rulecrawler.web.site.params import address, asked, number
from rulecrawler.web.site.sources import statuses_in

routes = Blueprint("following", __name__, url_prefix="/api")

_LARGEST_ANSWER = 10_000_000  # characters of articles' text, after which a page ends early


@routes.get("/items")
def items() -> Response:
    after, limit = _position()
    up_to = cursors.settled_up_to(current_app.config["DATABASE"], "shown_items")
    found, size = [], 0
    with asked() as (session, view):
        ids = list(islice(cursors.item_ids(session, view.scope, view.query, after, up_to), limit))
        for entry in entries_by_id(session, ids, chunk=20):
            found.append(record(entry))
            size += len(entry.text or "")
            if size > _LARGEST_ANSWER:
                return _page("items", found, entry.id)
    return _page("items", found, ids[-1] if len(ids) == limit else max(after, up_to))


@routes.get("/changes")
def changes() -> Response:
    after, limit = _position()
    up_to = cursors.settled_up_to(current_app.config["DATABASE"], "shown_changes")
    with asked() as (session, view):
        found = list(islice(cursors.changes(session, view.scope, view.query, after, up_to), limit))
    cursor = found[-1].id if len(found) == limit else max(after, up_to)
    return _page("changes", (change._asdict() for change in found), cursor)


@routes.get("/rules")
def rules() -> Response:
    with asked() as (session, view):
        rule_statuses = sorted(statuses_in(session, view.scope), key=lambda rule_status: rule_status.rule_id)
    return _json({"rules": list(map(_rule, rule_statuses))})


@routes.get("/openapi.json")
def openapi() -> Response:
    return _json(description(address("", whole=True)))


def _position() -> tuple[int, int]:
    after, limit = number("after") or 0, number("limit")
    if after < 0:
        abort(400, "after")
    if limit is not None and limit < 1:
        abort(400, "limit")
    return after, min(limit or DEFAULT_LIMIT, LARGEST_LIMIT)


def _rule(rule_status: HealthStatus) -> dict[str, Any]:
    return {
        "id": rule_status.rule_id,
        "app_name": printable(rule_status.app_name),
        "info_area": printable(str(rule_status.info_area)) if rule_status.info_area else None,
        "health": rule_status.health,
        "cause": rule_status.why and rule_status.why.cause,
        "reason": rule_status.explained(),
        "last_ok_at": rule_status.last_ok_at,
    }


def _page(name: str, rows: Iterable[dict[str, Any]], cursor: int) -> Response:
    return _json({name: list(rows), "next": str(cursor)})


def _json(value: dict[str, Any]) -> Response:
    return Response(json.dumps(value, ensure_ascii=False, default=_as_text), mimetype="application/json")


def _as_text(moment: dt.datetime) -> str:
    return moment.isoformat(timespec="seconds")
