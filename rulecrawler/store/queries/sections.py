"""The names of sites and sections: those of the rules, and those of items that no rule lists."""

import json
from functools import lru_cache
from typing import NamedTuple

from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.search.words import fold
from rulecrawler.store.db.connection import Session, packed


class Section(NamedTuple):
    app: str
    area: str  # "" if it has no name

    @property
    def name(self) -> str:
        return " / ".join(filter(None, self))


class UnknownSection(RulecrawlerError):
    pass


def _least(column: str, condition: str) -> str:
    return f"(SELECT {column} FROM shown_items WHERE unlisted AND {condition} ORDER BY {column} LIMIT 1)"


# These hop through an index from one name to the next, however many items have each.
_OWN_SITES = f"""apps (app) AS (SELECT {_least("app_name", "TRUE")}
    UNION ALL SELECT {_least("app_name", "app_name > app")} FROM apps WHERE app IS NOT NULL)"""
_OWN_SECTIONS = f"""areas (app, area) AS (SELECT app, {_least("info_area", "app_name = app")} FROM apps
    UNION ALL SELECT app, {_least("info_area", "app_name = app AND info_area > area")} FROM areas
    WHERE area IS NOT NULL)"""


def own_sections(session: Session, app: str = "") -> list[Section]:
    """Those of imported and inserted items, and of deleted rules."""
    apps = "apps (app) AS (SELECT CAST(:app AS text))" if app else _OWN_SITES
    rows = session.run(f"WITH RECURSIVE {apps}, {_OWN_SECTIONS} SELECT * FROM areas WHERE area IS NOT NULL", app=app)
    return [Section(str(app), str(area)) for app, area in rows]


def all_sections(session: Session, app: str = "") -> list[Section]:
    """Of one site or of all, in the order of their names."""
    rows = session.run(f"SELECT app_name, info_area FROM rule_names {'WHERE app_name = :app' if app else ''}", app=app)
    found = {Section(str(app), str(area)) for app, area in rows} | set(own_sections(session, app))
    return sorted(found, key=lambda s: (s.app.casefold(), s.app, s.area.casefold(), s.area))


def sections_named(session: Session, words: str, most: int) -> list[Section]:
    """The rules' sections with all of these words in their names."""
    wanted = fold(words).split()
    rows = session.run("SELECT app_name, info_area FROM rule_names").all()
    for word in wanted:
        rows = [row for row in rows if word in _folded_name(*row)]
    return sorted({Section(str(app), str(area)) for app, area in rows})[:most]


@lru_cache(maxsize=20_000)
def _folded_name(app: object, area: object) -> str:
    return fold(Section(str(app), str(area)).name)


def rules_by_section(session: Session) -> dict[Section, list[int]]:
    found: dict[Section, list[int]] = {}
    for rule_id, app, area in session.run("SELECT id, app_name, info_area FROM rule_names ORDER BY id").all():
        found.setdefault(Section(str(app), str(area)), []).append(rule_id)
    return found


def few_sites(session: Session, most: int) -> list[str] | None:
    """The names of all sites, unless there are more than `most`."""
    names = set()
    for source in (
        "SELECT DISTINCT app_name FROM rule_names",
        f"WITH RECURSIVE {_OWN_SITES} SELECT app FROM apps WHERE app IS NOT NULL",
    ):
        names |= set(map(str, session.run(f"{source} LIMIT :limit", limit=most + 1).scalars()))
        if len(names) > most:
            return None
    return sorted(names, key=lambda name: (name.casefold(), name))


def check_section(session: Session, app: str, area: str) -> None:
    """Either name may be "", for any."""
    if not app and not area:
        return
    if not is_storable(app + area) or not any(area in ("", s.area) for s in all_sections(session, app)):
        names = [f"{kind} {name!r}" for kind, name in (("section", area), ("site", app)) if name]
        raise UnknownSection(f"there is no {' in '.join(names)}")


def is_storable(name: str) -> bool:
    return not any(character == "\0" or "\ud800" <= character <= "\udfff" for character in name)


def section_of_rule(session: Session, rule_id: int) -> Section | None:
    row = session.run("SELECT app_name, info_area FROM rule_names WHERE id = :id", id=rule_id).first()
    return Section(str(row.app_name), str(row.info_area)) if row else None


def renamings(session: Session) -> list[tuple[Section, Section]]:
    """Each name that a rule once had, with the one that it has now. The latest renaming comes first."""
    found = []
    for app, area, former in session.run("SELECT app_name, info_area, former_names FROM rule_names"):
        for version, old_app, old_area in json.loads(former or "[]"):
            found.append((version, Section(str(old_app), old_area or ""), Section(str(app), str(area))))
    return [(old, new) for _, old, new in sorted(found, reverse=True)]


def board_addresses(session: Session, rule_ids: list[int]) -> dict[int, tuple[str | None, str]]:
    """Each rule's `page_url` and `crawl_url`. On SQLite, which has no roles, they still hold their secrets."""
    rows = session.run(
        f"""SELECT r.id, CAST(r.page_url AS text), CAST(r.list_url AS text)
            FROM {session.batch("id bigint")} b CROSS JOIN rule_names r WHERE r.id = b.id""",
        batch=packed([rule_id] for rule_id in rule_ids),
    )
    return {rule_id: (page_url, list_url) for rule_id, page_url, list_url in rows}
