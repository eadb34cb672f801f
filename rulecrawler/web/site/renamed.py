"""Follows a site or section to its new name, so that a feed that someone subscribed to goes on."""

from rulecrawler.store.db.connection import Session
from rulecrawler.store.queries.keyset import Scope, has_rules
from rulecrawler.store.queries.sections import is_storable, renamings


def successor(session: Session, scope: Scope) -> Scope | None:
    """What the scope is called now, if all of its rules were given other names."""
    names = scope.app + scope.area
    if not names or scope.rule or not is_storable(names) or has_rules(session, scope):
        return None
    for old, new in renamings(session):
        if not scope.covers(old):
            continue
        if not scope.area and not scope.unnamed:
            return Scope(new.app)
        return Scope(new.app if scope.app or not new.area else "", new.area, unnamed=not new.area)
    return None
