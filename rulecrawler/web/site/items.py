"""An item's own page, and the directory of sites."""

from itertools import groupby
from zlib import crc32

from flask import Blueprint, Response, abort, current_app, render_template, request

from rulecrawler.search.words import fold
from rulecrawler.store.queries.entries import load
from rulecrawler.store.queries.feeds import article_openings
from rulecrawler.store.queries.item_parts import history
from rulecrawler.store.queries.keyset import TOP, Key
from rulecrawler.store.queries.scope import Scope
from rulecrawler.store.queries.sections import Section, all_sections
from rulecrawler.web.site.params import asked, reading

_HUES = 10  # in site.css
_LONGEST_TEXT, _MOST_CHANGES = 500_000, 200

routes = Blueprint("pages", __name__)


@routes.get(f"/item/<int(max={TOP}):item_id>")
def item(item_id: int) -> str:
    with reading() as session:
        entry = next(load(session, Scope(), [Key(0, item_id)], 1, with_text=False), None) or abort(404)
        text = article_openings(session, [item_id], _LONGEST_TEXT).get(item_id, "")
        changes = history(session, item_id)
    return render_template(
        "item.html",
        entry=entry,
        paragraphs=[line for line in text.splitlines() if line.strip()],
        is_cut=len(text) == _LONGEST_TEXT,
        changes=changes[:_MOST_CHANGES],
    )


@routes.get("/sites")
def sites() -> str:
    name = request.args.get("name", "").strip()
    with asked() as (session, view):
        sections = all_sections(session, view.scope.app)
    for word in fold(name).split():
        sections = [section for section in sections if word in fold(f"{section.app} {section.area}")]
    return render_template("sites.html", name=name, q=view.q, sites=by_site(sections))


@routes.get("/favicon.ico")
def icon() -> Response:
    """Feed readers look for it here."""
    return current_app.send_static_file("icon.svg")


@routes.app_template_global()
def dot(site: str) -> str:
    """The classes that give a site's name its colour."""
    return f"dot hue-{crc32(site.encode()) % _HUES}"


def by_site(sections: list[Section]) -> dict[str, list[str]]:
    return {app: [section.area for section in group] for app, group in groupby(sections, lambda s: s.app)}
