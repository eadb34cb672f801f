"""Adds and removes users, and checks their passwords, logins and tokens. Only hashes of those are stored."""

import datetime as dt
import hashlib
import hmac
import secrets

from werkzeug.security import check_password_hash, generate_password_hash

from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.text.display import one_line
from rulecrawler.store import users
from rulecrawler.store.db.connection import Database
from rulecrawler.store.users import User

LONGEST_NAME = 100
SHORTEST_PASSWORD, LONGEST_PASSWORD = 8, 1000
LOGIN_LASTS = dt.timedelta(days=14)
TOKEN_PREFIX = "rc_"  # tells our tokens from those of a proxy in front of the site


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
            raise _no_such_user(name)


def authenticate(database: Database, name: str, password: str) -> User | None:
    """Returns the user, if the password is theirs."""
    with database.reading() as session:
        user = users.find_user(session, name) if _is_a_name(name) else None
    if not user:
        generate_password_hash(password)  # so that the time taken doesn't tell which names exist
        return None
    return user if check_password_hash(user.password_hash, password) else None


def new_token(database: Database, name: str) -> str:
    """Ends the user's old token, and the one in their feed links."""
    token = TOKEN_PREFIX + secrets.token_urlsafe()
    with database.writing() as session:
        if not (_is_a_name(name) and (user := users.find_user(session, name))):
            raise _no_such_user(name)
        user = user._replace(token_hash=_hash(token))
        users.save_tokens(session, user, _hash(feed_token(user)))
    return token


def feed_token(user: User) -> str:
    """The token for a logged-in user's feed links. It is derived, since the user's own token is not stored."""
    return TOKEN_PREFIX + hmac.new(user.password_hash.encode(), str(user.token_hash).encode(), "sha256").hexdigest()


def is_token(database: Database, token: str) -> bool:
    if not token.startswith(TOKEN_PREFIX):
        return False
    with database.reading() as session:
        return users.has_token(session, _hash(token))


def log_in(database: Database, user: User) -> str:
    """Returns the secret for the browser's cookie."""
    secret, now = secrets.token_hex(), dt.datetime.now(dt.UTC)
    with database.writing() as session:
        users.insert_login(session, _hash(secret), user, now, now + LOGIN_LASTS)
        if current := users.find_user(session, user.name):
            users.save_tokens(session, current, _hash(feed_token(current)))
    return secret


def logged_in_user(database: Database, secret: str) -> User | None:
    with database.reading() as session:
        return users.user_of_login(session, _hash(secret), dt.datetime.now(dt.UTC))


def log_out(database: Database, secret: str) -> None:
    with database.writing() as session:
        users.delete_login(session, _hash(secret))


def _hash(secret: str) -> str:
    """Tokens are random and long, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _no_such_user(name: str) -> RulecrawlerError:
    return RulecrawlerError(f"there is no user '{one_line(name, LONGEST_NAME)}'; see: rulecrawler user list")


def _is_a_name(name: str) -> bool:
    return 0 < len(name) <= LONGEST_NAME and name.isprintable() and name == name.strip()
