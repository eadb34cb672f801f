"""The lists of items, and the directory of sites."""

import datetime as dt
from collections import Counter
from itertools import groupby, islice
from zlib import crc32

from flask import Blueprint, Response, current_app, render_template, request

from rulecrawler.search.words import fold
from rulecrawler.store.browsing import TOP
from rulecrawler.store.entries import Entry, entries
from rulecrawler.store.sections import Section, all_sections, few_sites, has_rules
from rulecrawler.web.reader.asking import asked, number

PAGE = 50
_SITES_BESIDE, _SECTIONS_ABOVE = 30, 30
_HUES = 10  # in site.css

routes = Blueprint("pages", __name__)


@routes.get("/")
@routes.get("/search")
def items() -> str:
    before = number("before")
    with asked() as (session, view):
        query, asks_for_words = view.query, request.path == "/search" and not view.q
        found = entries(session, view.scope, query, TOP if before is None else before, PAGE + 1, with_text=bool(query))
        page = [] if asks_for_words else list(islice(found, PAGE + 1))
        sites = few_sites(session, _SITES_BESIDE)
        areas = [section.area for section in all_sections(session, view.app) if section.area] if view.app else []
        is_new = not page and sites == [] and not has_rules(session)
    shown = page[:PAGE]
    return render_template(
        "items.html",
        view=view,
        query=query,
        asks_for_words=asks_for_words,
        is_new=is_new,
        groups=[(key, list(group)) for key, group in groupby(shown, lambda e: e.rank >= 0 if query else e.day)],
        today=dt.datetime.now(current_app.config["ZONE"]).date(),
        is_first=before is None,
        next_before=shown[-1].rank if len(page) > PAGE else None,
        sites=_sites_of(shown, view.app) if sites is None else sites,
        has_all_sites=sites is not None,
        areas=areas[:_SECTIONS_ABOVE] + [view.area] * (view.area in areas[_SECTIONS_ABOVE:]),
        more_areas=len(areas) > _SECTIONS_ABOVE,
    )


def _sites_of(shown: list[Entry], current: str) -> list[str]:
    counts = Counter(section.app for entry in shown for section in entry.sections)
    return sorted({app for app, _ in counts.most_common(_SITES_BESIDE // 2)} | ({current} - {""}), key=str.casefold)


@routes.get("/sites")
def sites() -> str:
    name = request.args.get("name", "").strip()
    with asked() as (session, view):
        sections = all_sections(session, view.app)
    wanted = fold(name).split()
    sections = [s for s in sections if all(word in fold(f"{s.app} {s.area}") for word in wanted)]
    return render_template("sites.html", name=name, sites=by_site(sections))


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
