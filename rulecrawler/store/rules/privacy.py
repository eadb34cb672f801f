"""Which rules are private, and the session that hides their items from a visitor who is no user."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import sqlalchemy as sa

from rulecrawler.rules.secrets import SENT_TO_THE_SITE, Secrets
from rulecrawler.store.db.connection import Session, packed

_SOURCES = re.compile(r"\b(shown_items|shown_changes|shown_values|rule_names|rule_health|articles)\b")
_WITH = re.compile(r"\s*WITH\s+(RECURSIVE\s+)?")
_DETAILS = ("fields", "changed_at", "attachments", "attachment_texts", "changes", "summary")


class PublicSession(Session):
    """Reads as if the private rules and their items did not exist.

    Every statement has its views swapped for filtered ones, so a query needs no knowledge of privacy. An item that a
    public rule lists too keeps its title, link and date; its article, fields and files may have been read with a login.
    """

    def __init__(self, session: Session, private_ids: Iterable[int]) -> None:
        super().__init__(session.database, session.connection)
        ids = ", ".join(map(str, private_ids))
        privately_listed = f"EXISTS (SELECT 1 FROM listings p WHERE p.item_id = {{}} AND p.rule_id + 0 IN ({ids}))"
        is_public = self.shows_details = f"(NOT {privately_listed.format('t.id')})"
        publicly_listed = f"""EXISTS (SELECT 1 FROM listings p JOIN rule_names r ON r.id = p.rule_id
            WHERE p.item_id = t.id AND p.rule_id + 0 NOT IN ({ids}))"""
        details = ", ".join(f"CASE WHEN {is_public} THEN {name} END AS {name}" for name in _DETAILS)
        self._filtered = {
            "shown_items": f"""SELECT id, app_name, info_area, title, url, delivery_date, first_seen, backlog, indexed,
                    place, withdrawn_at, group_id, is_repost, unlisted AND {is_public} AS unlisted,
                    amended AND {is_public} AS amended, has_history AND {is_public} AS has_history, {details}
                FROM shown_items t WHERE ({is_public} OR {publicly_listed})""",
            "shown_changes": f"SELECT * FROM shown_changes c WHERE NOT {privately_listed.format('c.item_id')}",
            "shown_values": f"SELECT * FROM shown_values v WHERE NOT {privately_listed.format('v.item_id')}",
            "articles": f"SELECT * FROM articles a WHERE NOT {privately_listed.format('a.item_id')}",
            "rule_names": f"SELECT * FROM rule_names WHERE id NOT IN ({ids})",
            "rule_health": f"SELECT * FROM rule_health WHERE rule_id NOT IN ({ids})",
        }

    def run(self, statement: str, /, **values: Any) -> sa.CursorResult[*tuple[Any, ...]]:
        if used := sorted(set(_SOURCES.findall(statement))):
            filtered = ", ".join(f"public_{name} AS NOT MATERIALIZED ({self._filtered[name]})" for name in used)
            statement = _SOURCES.sub(r"public_\1", statement)
            own = _WITH.match(statement)
            statement = f"{own[0]}{filtered}, {statement[own.end() :]}" if own else f"WITH {filtered} {statement}"
        return super().run(statement, **values)


def for_the_public(session: Session) -> Session:
    ids = sorted(private_rules(session))
    return PublicSession(session, ids) if ids else session


def private_rules(session: Session) -> dict[int, str | None]:
    """Why each is private: `private`, the column by which it logs in, or None while it only may log in."""
    return {rule_id: why for rule_id, why in session.run("SELECT id, why FROM private_rules")}  # noqa: C416


def unjudged_rules(session: Session) -> list[dict[str, Any]]:
    """The rules, deleted ones too, that count as private only because nobody has looked at their requests."""
    columns = ", ".join(SENT_TO_THE_SITE)
    return session.dicts(f"SELECT id, {columns} FROM rule_requests WHERE may_log_in AND login IS NULL")


def judge_logins(session: Session, rows: Iterable[Mapping[str, Any]]) -> None:
    """Records what the rules' columns tell. One that fills in a form waits for a run, which sees the form."""
    secrets = ((row, Secrets(row)) for row in rows)
    known = [(row, one.login_column or "") for row, one in secrets if one.login_column or not one.may_fill_a_password]
    save_logins(session, known)


def save_logins(session: Session, logins: Iterable[tuple[Mapping[str, Any], str]]) -> None:
    """Each is a rule's columns, and the column by which it logs in or "". A login that was seen once stays."""
    rows = [
        (row["id"], "|".join(str(row.get(name) or "") for name in SENT_TO_THE_SITE), login) for row, login in logins
    ]
    if rows:
        session.run(
            f"""INSERT INTO rule_logins (rule_id, request, login)
                SELECT id, request, login FROM {session.batch("id bigint, request text, login text")} b WHERE true
                ON CONFLICT (rule_id) DO UPDATE SET request = excluded.request, login = excluded.login
                WHERE rule_logins.request <> excluded.request OR (rule_logins.login = '' AND excluded.login <> '')""",
            batch=packed(rows),
        )
