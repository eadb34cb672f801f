"""The names of sites and sections: those of the rules, and those of items that no rule lists."""

from typing import NamedTuple

from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.store.database import Session


class Section(NamedTuple):
    app: str
    area: str  # "" if it has no name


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
    storable = not any(c == "\0" or "\ud800" <= c <= "\udfff" for c in app + area)
    if not storable or not any(area in ("", section.area) for section in all_sections(session, app)):
        site, section = f"site {app!r}", f"section {area!r}"
        raise UnknownSection(f"there is no {f'{section} in {site}' if app and area else site if app else section}")


def has_rules(session: Session) -> bool:
    return session.value("SELECT 1 FROM rule_names LIMIT 1") is not None
