"""Procrastinate's tables, which live in a schema of their own, and what they say about the workers."""

import datetime as dt
from typing import Any, NamedTuple

from rulecrawler.core.urls.identity import digest
from rulecrawler.store.db.connection import Database, Session, postgres_options
from rulecrawler.store.db.locks import MIGRATION, NAMESPACE

SCHEMA = "rulecrawler_queue"
CRAWL_TASK = "crawl"
DEAD_AFTER = 15  # seconds without a heartbeat


class WorkerState(NamedTuple):
    id: int
    last_seen: dt.datetime
    shards: list[str]  # that it is crawling


class Queue(NamedTuple):
    workers: list[WorkerState]
    waiting: int  # jobs, a dead worker's among them
    waiting_since: dt.datetime | None


def set_up(session: Session, definition: str) -> None:
    """The queue holds nothing worth keeping, so that of another Procrastinate release is simply replaced."""
    session.run("SELECT pg_advisory_xact_lock(:space, :key)", space=NAMESPACE, key=MIGRATION)
    label = digest(definition)
    if session.value("SELECT obj_description(to_regnamespace(:name), 'pg_namespace')", name=SCHEMA) != label:
        session.run(f"DROP SCHEMA IF EXISTS {SCHEMA} CASCADE; CREATE SCHEMA {SCHEMA}; SET LOCAL search_path = {SCHEMA}")
        session.connection.exec_driver_sql(definition.replace("%", "%%"))
        session.run(f"COMMENT ON SCHEMA {SCHEMA} IS :label", label=label)


def connection_options(database: Database) -> dict[str, Any]:
    """For libpq, by way of Procrastinate's driver."""
    _, from_url = database.engine.dialect.create_connect_args(database.url)
    return postgres_options(database.url) | dict(from_url)


async def enter_schema(connection: Any) -> None:
    """Prepares a new connection of that driver. PgBouncer would refuse this as an option at start-up."""
    await connection.execute(f"SET search_path = {SCHEMA}")
    await connection.commit()


def overview(session: Session) -> Queue | None:
    """None where no worker has ever run, or this role may not see them."""
    readable = """SELECT count(*) = 3 FROM pg_tables WHERE schemaname = :name
        AND tablename IN ('procrastinate_workers', 'procrastinate_jobs', 'procrastinate_events')
        AND CASE WHEN has_schema_privilege(schemaname, 'USAGE')
            THEN has_table_privilege(format('%I.%I', schemaname, tablename), 'SELECT') END"""
    if not session.is_postgres or not session.value(readable, name=SCHEMA):
        return None
    living = f"SELECT * FROM {SCHEMA}.procrastinate_workers WHERE last_heartbeat > now() - interval '{DEAD_AFTER} s'"
    jobs = f"{SCHEMA}.procrastinate_jobs j WHERE task_name = '{CRAWL_TASK}'"
    workers = session.run(
        f"""SELECT id, last_heartbeat,
                ARRAY(SELECT args ->> 'shard' FROM {jobs} AND status = 'doing' AND worker_id = w.id ORDER BY j.id)
            FROM ({living}) w ORDER BY id"""
    ).all()
    backlog = session.run(
        f"""SELECT count(*), min((SELECT min(at) FROM {SCHEMA}.procrastinate_events WHERE job_id = j.id)) FROM {jobs}
            AND (status = 'todo' OR status = 'doing' AND NOT EXISTS ({living} AND id = j.worker_id))"""
    ).one()
    return Queue([WorkerState(*row) for row in workers], *backlog)
