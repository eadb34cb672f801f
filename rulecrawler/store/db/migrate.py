"""Opening a database: setting up an empty one, upgrading an old one, refusing a newer one."""

from contextlib import suppress

from rulecrawler.core.resources import bundled
from rulecrawler.store.db.connection import Database, DatabaseError, Session
from rulecrawler.store.db.locks import MIGRATION, NAMESPACE


def versions() -> list[str]:
    """Read from the file names, since importing Alembic would slow every crawl."""
    return sorted(path.name[:4] for path in (bundled("migrations") / "versions").glob("[0-9]*.py"))


def open_database(url: str | None = None, upgrade: bool = False) -> Database:
    database = Database(url)
    try:
        with database.reading() as session:
            version = checked_version(session, upgrade)
            if not version and session.is_postgres:
                _check_encoding(session)
        if version != versions()[-1]:
            migrate(database)
    except BaseException:
        database.close()
        raise
    return database


def checked_version(session: Session, may_be_old: bool) -> str | None:
    """None for an empty database."""
    if session.is_postgres:
        exists = session.value("SELECT to_regclass('rulecrawler_version')")
    else:
        exists = session.value("SELECT 1 FROM sqlite_master WHERE name = 'rulecrawler_version'")
    version = session.value("SELECT version_num FROM rulecrawler_version") if exists else None
    name, known = session.database.name, versions()
    if version and version not in known:
        raise DatabaseError(f"database {name} has format {version}, newer than this program's; upgrade rulecrawler")
    if version and version != known[-1] and not may_be_old:
        raise DatabaseError(f"database {name} has the older format {version}; run: rulecrawler migrate")
    return version


def _check_encoding(session: Session) -> None:
    """Only for an empty database: one that is in use must still open, if only to be copied to a better one."""
    encoding = session.value("SHOW server_encoding")
    if encoding != "UTF8":
        raise DatabaseError(
            f"database {session.database.name} has the encoding {encoding}, and UTF-8 is needed; "
            "make one with: createdb --encoding=UTF8 --template=template0 NAME"
        )


def migrate(database: Database, target: str = "head") -> None:
    """All or nothing, and one process at a time."""
    from alembic import command, config

    settings = config.Config()
    settings.set_main_option("script_location", str(bundled("migrations")).replace("%", "%%"))
    with database.connect() as session:
        if not database.is_postgres:
            _use_write_ahead_log(session)
        with session.transaction():
            if database.is_postgres:
                session.run("SET LOCAL lock_timeout = 0")
                session.run("SELECT pg_advisory_xact_lock(:space, :key)", space=NAMESPACE, key=MIGRATION)
            checked_version(session, may_be_old=True)
            settings.attributes["connection"] = session.connection
            command.upgrade(settings, target)


def _use_write_ahead_log(session: Session) -> None:
    """So that readers and the crawl don't block each other. It fails only while another process does the same."""
    with suppress(DatabaseError), session.database.explaining(), session.connection.begin():
        session.run("PRAGMA journal_mode = WAL")
