"""Hiding an item from the website, its feeds and its search, and showing it again."""

from itertools import islice

from flask import Blueprint, Response, render_template, request

from rulecrawler.store.db.connection import Session
from rulecrawler.store.queries.entries import entries
from rulecrawler.store.queries.scope import Scope
from rulecrawler.store.rules.rules import StoredItem, hidden_items, items_by_id, set_hidden
from rulecrawler.store.search.filters import parsed
from rulecrawler.web.admin.context import admin_context, given_number, given_text, go_to

PAGE = 50

routes = Blueprint("hiding", __name__)


@routes.get("/items")
def items() -> str:
    skip = given_number("skip")
    with admin_context().database.reading() as session:
        found = _asked_for(session, skip)
    return render_template("admin/items.html", items=found[:PAGE], paging=(skip, PAGE, len(found) > PAGE))


@routes.post("/items/<id:item_id>")
def hide(item_id: int) -> Response:
    with admin_context().database.writing() as session:
        set_hidden(session, item_id, request.form.get("hidden") == "true")
    return go_to("/admin/items", id=item_id)


def _asked_for(session: Session, skip: int) -> list[StoredItem]:
    """A page of them, and one more if there is one."""
    if item_id := given_number("id"):
        return items_by_id(session, [item_id])
    words = given_text("q")
    if given_text("hidden"):
        return hidden_items(session, words.split(), skip, PAGE + 1)
    shown = entries(session, Scope(), parsed(session, words) if words else None, chunk=PAGE + 1, with_text=False)
    return items_by_id(session, [entry.id for entry in islice(shown, skip, skip + PAGE + 1)])
