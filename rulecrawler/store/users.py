"""The people who may use the console and see private boards, with their logins and tokens."""

import datetime as dt
from typing import NamedTuple

from rulecrawler.store.db.connection import Session, as_time, stamp


class User(NamedTuple):
    name: str
    password_hash: str
    token_hash: str | None
    created_at: dt.datetime | None


def all_users(session: Session) -> list[User]:
    return _users(session, "ORDER BY name")


def find_user(session: Session, name: str) -> User | None:
    return next(iter(_users(session, "WHERE name = :name", name=name)), None)


def insert_user(session: Session, name: str, password_hash: str, replace: bool) -> bool:
    """Returns False if the name is taken and `replace` is not set."""
    if_taken = "UPDATE SET password_hash = :hash, feed_token_hash = NULL" if replace else "NOTHING"
    statement = (
        f"INSERT INTO console_users (name, password_hash) VALUES (:name, :hash) ON CONFLICT (name) DO {if_taken}"
    )
    return bool(session.run(statement, name=name, hash=password_hash).rowcount)


def delete_user(session: Session, name: str) -> bool:
    """Returns whether there was such a user."""
    return bool(session.run("DELETE FROM console_users WHERE name = :name", name=name).rowcount)


def save_tokens(session: Session, user: User, feed_token_hash: str) -> None:
    session.run(
        "UPDATE console_users SET token_hash = :token, feed_token_hash = :feed WHERE name = :name",
        token=user.token_hash,
        feed=feed_token_hash,
        name=user.name,
    )


def has_token(session: Session, token_hash: str) -> bool:
    """This alone works under the role that only reads."""
    return bool(session.value("SELECT 1 FROM reader_tokens WHERE hash = :hash", hash=token_hash))


def insert_login(session: Session, login_hash: str, user: User, now: dt.datetime, ends_at: dt.datetime) -> None:
    session.run("DELETE FROM console_logins WHERE ends_at <= :now", now=stamp(now))
    session.run(
        "INSERT INTO console_logins VALUES (:hash, :name, :password, :ends_at)",
        name=user.name,
        hash=login_hash,
        password=user.password_hash,
        ends_at=stamp(ends_at),
    )


def user_of_login(session: Session, login_hash: str, now: dt.datetime) -> User | None:
    login = "SELECT name, password_hash FROM console_logins WHERE hash = :hash AND ends_at > :now"
    found = _users(session, f"WHERE (name, password_hash) IN ({login})", hash=login_hash, now=stamp(now))
    return next(iter(found), None)


def delete_login(session: Session, login_hash: str) -> None:
    session.run("DELETE FROM console_logins WHERE hash = :hash", hash=login_hash)


def _users(session: Session, rest: str, **values: str) -> list[User]:
    rows = session.run(f"SELECT name, password_hash, token_hash, created_at FROM console_users {rest}", **values)
    return [User(name, password, token, as_time(created_at)) for name, password, token, created_at in rows]
