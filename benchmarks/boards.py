"""Thousands of notice boards on loopback, a database with a rule for each, and a stopwatch."""

import asyncio
import gzip
import os
import ssl
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa
import trustme

from tests.support.postgres import Postgres
from tests.support.product import PROGRAMS, Product

ROWS = 20
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\nContent-Length: %d\r\n\r\n"
NAVIGATION = "".join(
    f'<dd><a href="/channel/{n}/index.jsp" class="nav" title="频道{n}">频道{n}</a></dd>' for n in range(380)
)
SELECTORS = {"item_selector": "#news tr", "date_selector": "td.day"}
REGEXES = {
    "area_begin": '<table id="news">',
    "area_end": "</table>",
    "item_regex": "<tr>.*?</tr>",
    "title_regex": 'html">(.*?)</a>',
    "url_regex": 'href="([^"]*)"',
    "date_regex": r"20\d\d/\d+/\d+",
}


class Web:
    """Board n lies on host `n % hosts`, at /n. A page is about 30 kB of GBK, gzipped, and has no ETag."""

    def __init__(self, boards: int, hosts: int, authority: trustme.CA | None = None) -> None:
        """With an authority, each host speaks HTTPS with a certificate from it."""
        self.boards, self.served = boards, dict[int, float]()  # when each board was last asked for
        self._edition, self._pages = 0, list[bytes]()
        self.publish()
        self._loop = asyncio.new_event_loop()
        addresses = [f"127.1.{n // 200}.{n % 200 + 1}" for n in range(hosts)]
        servers = (asyncio.start_server(self._talk, a, 0, ssl=authority and _tls(authority, a)) for a in addresses)
        self._servers = list(map(self._loop.run_until_complete, servers))
        scheme = "https" if authority else "http"
        self.origins = ["{}://{}:{}".format(scheme, *server.sockets[0].getsockname()) for server in self._servers]
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def publish(self) -> None:
        """Every page changes outside its list, and every tenth gets a new item."""
        self._edition += 1
        self._pages = [self._page(n, ROWS + self._edition * (n % 10 == n // 10 % 2)) for n in range(self.boards)]

    def url(self, board: int, host: int | None = None) -> str:
        return f"{self.origins[(board if host is None else host) % len(self.origins)]}/{board}"

    def close(self) -> None:
        for server in self._servers:
            self._loop.call_soon_threadsafe(server.close)

    def _page(self, board: int, newest: int) -> bytes:
        rows = "".join(
            f'<tr><td><a href="/{board}/{n}.html">第{board}学院{n}号公告：关于做好期末工作的通知</a></td>'
            f'<td class="day">2024/{board % 12 + 1}/{n % 28 + 1}</td></tr>\n'
            for n in range(newest, newest - ROWS, -1)
        )
        page = f'<html><meta charset=gb2312><dl>{NAVIGATION}</dl><table id="news">{rows}</table><p>{self._edition}'
        return gzip.compress(page.encode("gbk"), 1)

    async def _talk(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(asyncio.IncompleteReadError, OSError):
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split()[1][1:]
                if not path.isdigit():
                    writer.write(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
                    continue
                self.served[int(path)], body = time.monotonic(), self._pages[int(path)]
                writer.write(HEAD % len(body) + body)


def _tls(authority: trustme.CA, address: str) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(address).configure_cert(context)
    return context


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


@contextmanager
def database(postgres: Postgres | None) -> Iterator[Product]:
    """A new one, on SQLite if there is no server."""
    with tempfile.TemporaryDirectory() as folder:
        url = postgres.new_database() if postgres else f"sqlite:///{folder}/bench.db"
        with closing(Product(url, Path(folder))) as app:
            yield app.migrated()
        if postgres:
            with sa.create_engine(app.engine.url.set(database="postgres"), poolclass=sa.NullPool).connect() as admin:
                admin.execution_options(isolation_level="AUTOCOMMIT")
                admin.exec_driver_sql(f"DROP DATABASE {app.engine.url.database} WITH (FORCE)")


def add_rules(app: Product, urls: list[str]) -> None:
    """Half of them with selectors, and half with regexes."""
    blank = dict.fromkeys(SELECTORS | REGEXES)
    rows = [
        blank
        | (REGEXES if n % 2 else SELECTORS)
        | {"app_name": url.split("/")[2], "info_area": str(n), "crawl_url": url}
        for n, url in enumerate(urls)
    ]
    with app.engine.begin() as connection:
        connection.execute(sa.table("rules", *map(sa.column, rows[0])).insert(), rows)


def timed(app: Product, *command: str) -> Cost:
    """Of a program beside this Python. It must succeed."""
    started = time.perf_counter()
    process = subprocess.Popen([PROGRAMS / command[0], *command[1:]], env=app.env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert not status, f"{command} ended with status {process.returncode}"
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def timed_crawl(app: Product) -> Cost:
    return timed(app, "rulecrawler", "crawl", "-s", "DOWNLOAD_DELAY=0")
