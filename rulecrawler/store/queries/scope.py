"""Which boards a view is about: those with any of its sites, sections, rules and tags."""

from collections.abc import Iterable
from typing import NamedTuple

from rulecrawler.search.words import fold
from rulecrawler.store.db.connection import Session
from rulecrawler.store.queries.sections import Section, UnknownSection, check_section, is_storable

MOST_NAMES = 200  # of one kind


class Scope(NamedTuple):
    """An empty tuple stands for any. The pieces of SQL here take `values`."""

    apps: tuple[str, ...] = ()
    areas: tuple[str, ...] = ()  # "" is the section that has no name
    rule_ids: tuple[int, ...] = ()
    tags: tuple[str, ...] = ()
    tagged: tuple[int, ...] = ()  # the rules that have those tags; see `resolved`
    prefix: str = ""  # of its parameters, where a statement has several scopes

    @classmethod
    def named(cls, app: str = "", area: str = "") -> "Scope":
        return cls((app,) * bool(app), (area,) * bool(area))

    @property
    def app(self) -> str:
        """Its site, if it has just one."""
        return self.apps[0] if len(self.apps) == 1 else ""

    @property
    def area(self) -> str:
        return self.areas[0] if len(self.areas) == 1 else ""

    @property
    def is_all(self) -> bool:
        return not (self.apps or self.areas or self.is_of_rules)

    @property
    def is_of_rules(self) -> bool:
        """Whether only what its rules list counts, and no item by its own names."""
        return bool(self.rule_ids or self.tags)

    def covers(self, section: Section) -> bool:
        return section.app in (self.apps or [section.app]) and section.area in (self.areas or [section.area])

    def has_rule(self, rule_id: int, section: Section) -> bool:
        is_tagged = rule_id in self.tagged or not self.tags
        return is_tagged and rule_id in (self.rule_ids or [rule_id]) and self.covers(section)

    @property
    def values(self) -> dict[str, str]:
        return self._values("app", self.apps) | self._values("area", self.areas)

    @property
    def rules(self) -> str:
        """SQL for the ids of its rules."""
        chosen = [ids for ids, is_asked in ((self.rule_ids, self.rule_ids), (self.tagged, self.tags)) if is_asked]
        tests = "".join(f" AND r.id IN ({', '.join(map(str, (0, *ids)))})" for ids in chosen)
        return f"SELECT r.id FROM rule_names r WHERE {self._names('r')}{tests}"

    @property
    def owns_item(self) -> str:
        """SQL: the row `t` of `shown_items` is in the scope by its own names, and not by a rule's."""
        return "FALSE" if self.is_of_rules else f"t.unlisted AND {self._names('t')}"

    @property
    def holds_item(self) -> str:
        """SQL: the row `t` of `shown_items` is in the scope."""
        if self.is_all:
            return "TRUE"
        listed = f"SELECT 1 FROM listings l WHERE l.item_id = t.id AND l.rule_id + 0 IN ({self.rules})"
        return f"(({self.owns_item}) OR EXISTS ({listed}))"

    @property
    def places(self) -> str:
        """SQL for the places of its items, of which some may be hidden or come twice. It reads only indexes."""
        listed = f"SELECT place FROM listings WHERE rule_id IN ({self.rules})"
        return f"{listed} UNION ALL SELECT place FROM shown_items t WHERE {self.owns_item}"

    def _values(self, kind: str, names: tuple[str, ...]) -> dict[str, str]:
        return {f"{self.prefix}{kind}{number}": name for number, name in enumerate(names)}

    def _names(self, table: str) -> str:
        asked = (("app_name", self._values("app", self.apps)), ("info_area", self._values("area", self.areas)))
        return " AND ".join(f"{table}.{column} IN (:{', :'.join(names)})" for column, names in asked if names) or "TRUE"


def resolved(session: Session, scope: Scope) -> Scope:
    """With the rules that have its tags. Raises UnknownSection if its one site, section or tag doesn't exist."""
    if not is_storable("".join(scope.apps + scope.areas)):
        raise UnknownSection("there is no site or section of such a name")
    if len(scope.apps) <= 1 >= len(scope.areas):
        check_section(session, scope.app, scope.area)
    tagged = tagged_rules(session, scope.tags)
    if scope.tags and not tagged:
        raise UnknownSection(f"no rule has the tag {scope.tags[0]!r}")
    return scope._replace(tagged=tagged)


def tagged_rules(session: Session, tags: Iterable[str]) -> tuple[int, ...]:
    wanted = set(map(fold, tags))
    return tuple(rule for rule, own in tags_by_rule(session).items() if wanted & set(map(fold, own))) if wanted else ()


def tags_by_rule(session: Session) -> dict[int, list[str]]:
    rows = session.run("SELECT id, CAST(tags AS text) FROM rule_names WHERE tags <> ''")
    return {rule: [tag.strip() for tag in tags.replace("，", ",").split(",") if tag.strip()] for rule, tags in rows}


def has_rules(session: Session, scope: Scope) -> bool:
    return session.value(f"{scope.rules} LIMIT 1", **scope.values) is not None
