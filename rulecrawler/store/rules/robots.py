"""The robots.txt files of the last day. RFC 9309 allows a crawler to keep one for so long."""

import datetime as dt
from collections.abc import Collection, Mapping

from rulecrawler.core.urls.parts import host_of
from rulecrawler.store.db.connection import Session, packed, stamp

_KEPT_FOR = dt.timedelta(hours=23, minutes=50)  # so that a daily cron asks each time


def kept_files(session: Session, hosts: Collection[str], now: dt.datetime) -> dict[str, bytes]:
    """By origin. A file is empty where the site has none."""
    rows = session.run(
        "SELECT origin, body FROM robots_files WHERE fetched_at > :since AND fetched_at <= :now",
        since=stamp(now - _KEPT_FOR),
        now=stamp(now),
    )
    return {origin: body.encode("latin-1") for origin, body in rows if host_of(origin) in hosts}


def keep_files(session: Session, files: Mapping[str, bytes], now: dt.datetime) -> None:
    if files:
        session.run("DELETE FROM robots_files WHERE fetched_at < :since", since=stamp(now - _KEPT_FOR))
        session.run(
            f"""INSERT INTO robots_files (origin, body, fetched_at)
                SELECT origin, body, :now FROM {session.batch("origin text, body text")} b WHERE true
                ON CONFLICT (origin) DO UPDATE SET body = excluded.body, fetched_at = excluded.fetched_at""",
            batch=packed(
                (origin, body.replace(b"\0", b"").decode("latin-1")) for origin, body in sorted(files.items())
            ),
            now=stamp(now),
        )
