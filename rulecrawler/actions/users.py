"""Adds and removes the console's users, and checks their passwords."""

from werkzeug.security import check_password_hash, generate_password_hash

from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.safe import one_line
from rulecrawler.store import users
from rulecrawler.store.database import Database
from rulecrawler.store.users import User

LONGEST_NAME = 100
SHORTEST_PASSWORD, LONGEST_PASSWORD = 8, 1000


def add_user(database: Database, name: str, password: str, replace: bool = False) -> None:
    if not _is_a_name(name):
        raise RulecrawlerError(f"a user's name has 1 to {LONGEST_NAME} visible characters, with no space at either end")
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD or "\n" in password:
        raise RulecrawlerError(f"a password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters, on one line")
    password_hash = generate_password_hash(password)
    with database.writing() as session:
        if not users.insert_user(session, name, password_hash, replace):
            raise RulecrawlerError(f"there is a user '{name}' already; for a new password, use --replace")


def remove_user(database: Database, name: str) -> None:
    with database.writing() as session:
        if not (_is_a_name(name) and users.delete_user(session, name)):
            raise RulecrawlerError(f"there is no user '{one_line(name, LONGEST_NAME)}'; see: rulecrawler user list")


def authenticate(database: Database, name: str, password: str) -> User | None:
    """Returns the user, if the password is theirs."""
    with database.reading() as session:
        user = users.find_user(session, name) if _is_a_name(name) else None
    if not user:
        generate_password_hash(password)  # so that the time taken doesn't tell which names exist
        return None
    return user if check_password_hash(user.password_hash, password) else None


def is_current(database: Database, user: User) -> bool:
    """Whether the user still exists, with the same password."""
    with database.reading() as session:
        return users.find_user(session, user.name) == user


def _is_a_name(name: str) -> bool:
    return 0 < len(name) <= LONGEST_NAME and name.isprintable() and name == name.strip()
