"""The people who may use the console."""

import datetime as dt
from typing import NamedTuple

from rulecrawler.store.database import Session, as_time


class User(NamedTuple):
    name: str
    password_hash: str
    created_at: dt.datetime | None


def all_users(session: Session) -> list[User]:
    return _users(session, "ORDER BY name")


def find_user(session: Session, name: str) -> User | None:
    return next(iter(_users(session, "WHERE name = :name", name=name)), None)


def insert_user(session: Session, name: str, password_hash: str, replace: bool) -> bool:
    """Returns False if the name is taken and `replace` is not set."""
    if_taken = "UPDATE SET password_hash = :hash" if replace else "NOTHING"
    statement = (
        f"INSERT INTO console_users (name, password_hash) VALUES (:name, :hash) ON CONFLICT (name) DO {if_taken}"
    )
    return bool(session.run(statement, name=name, hash=password_hash).rowcount)


def delete_user(session: Session, name: str) -> bool:
    """Returns whether there was such a user."""
    return bool(session.run("DELETE FROM console_users WHERE name = :name", name=name).rowcount)


def _users(session: Session, rest: str, **values: str) -> list[User]:
    rows = session.run(f"SELECT name, password_hash, created_at FROM console_users {rest}", **values)
    return [User(name, password_hash, as_time(created_at)) for name, password_hash, created_at in rows]
