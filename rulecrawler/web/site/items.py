"""An item's own page, and the directory of sites."""

from itertools import groupby
from zlib import crc32

from flask import Blueprint, Response, abort, current_app, g, redirect, render_template, request
from markupsafe import Markup
from werkzeug import Response as Redirect
from werkzeug.datastructures import MultiDict

from rulecrawler.extract.article.safe_html import as_paragraphs, sanitized
from rulecrawler.search.words import fold
from rulecrawler.store.queries.entries import load
from rulecrawler.store.queries.feeds import article_openings
from rulecrawler.store.queries.item_parts import history
from rulecrawler.store.queries.keyset import TOP, Key
from rulecrawler.store.queries.related import chronological, members
from rulecrawler.store.queries.scope import Scope, tags_by_rule
from rulecrawler.store.queries.sections import Section, all_sections, rules_by_section
from rulecrawler.web.site.params import address, asked, reading, requested_view, scope_of

_HUES = 10  # in site.css
_LONGEST_TEXT, _MOST_CHANGES = 500_000, 200

routes = Blueprint("pages", __name__)


@routes.get(f"/item/<int(max={TOP}):item_id>")
def item(item_id: int) -> str:
    with reading() as session:
        entry = next(load(session, Scope(), [Key(0, item_id)], 1, with_text=False), None) or abort(404)
        text, html = article_openings(session, [item_id], _LONGEST_TEXT).get(item_id, ("", None))
        changes = history(session, item_id)
        group = members(session, [entry.group_id])[entry.group_id]
    source = html or as_paragraphs([line for line in text.splitlines() if line.strip()]) or entry.summary or ""
    shows_pictures = bool(request.args.get("pictures"))
    body = sanitized(source, shows_pictures)
    page = render_template(
        "item.html",
        entry=entry._replace(reposts=[one for one in group if entry.is_repost and one.id != entry.id]),
        body=Markup(body),
        offers_pictures="<img" in body and not shows_pictures,
        is_cut=len(text) == _LONGEST_TEXT,
        changes=changes[:_MOST_CHANGES],
        timeline=[] if entry.is_repost or not group[1:] else sorted(group, key=chronological),
    )
    g.shows_pictures = shows_pictures
    return page


@routes.get("/sites")
def sites() -> str:
    name = request.args.get("name", "").strip()
    with asked() as (session, view):
        sections = all_sections(session, view.scope.app)
        tags = sorted({tag for own in tags_by_rule(session).values() for tag in own}, key=str.casefold)
        rule_ids = rules_by_section(session)
    for word in fold(name).split():
        sections = [section for section in sections if word in fold(section.name)]
    return render_template("sites.html", name=name, q=view.q, sites=by_site(sections), tags=tags, rule_ids=rule_ids)


@routes.get("/view")
def ticked() -> Redirect:
    """The view of the boards that were ticked. `rules` holds the ids of one section's rules."""
    ids = [("rule", rule_id) for section in request.args.getlist("rules") for rule_id in section.split()]
    scope = scope_of(request.args)
    if ids:
        with reading() as session:
            for section, own in rules_by_section(session).items():
                ids += [("rule", str(rule_id)) for rule_id in own if section.app in scope.apps]
        scope = scope_of(MultiDict(ids))
    return redirect(address("/", requested_view()._replace(scope=scope)), 303)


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
