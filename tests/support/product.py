"""The installed product, driven from outside as a user would, with one database."""

import os
import subprocess
import sys
import time
from pathlib import Path

import sqlalchemy as sa

from rulecrawler.store.db.migrate import open_database
from tests.support import forking

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(sys.executable).parent


def clean_environment():
    unwanted = ("rulecrawler_", "database_url", "scrapy_", "http_proxy", "https_proxy", "all_proxy", "no_proxy")
    return {name: value for name, value in os.environ.items() if not name.lower().startswith(unwanted)}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def _checked(done, status):
    assert status in (None, done.returncode), f"exit status {done.returncode}\n{done.stdout}\n{done.stderr}"
    assert "Traceback" not in (done.stderr or ""), done.stderr
    return done


class Product:
    def __init__(self, url, folder):
        self.url, self.folder, self.is_postgres = url, folder, url.startswith("postgres")
        self.env = clean_environment() | {"DATABASE_URL": url}
        # A plain client, like a user's: on SQLite its foreign keys are off.
        self.engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg2:"), poolclass=sa.NullPool)
        self.processes = []

    def migrated(self):
        open_database(self.url).close()
        return self

    def close(self):
        for process in self.processes:
            with process:
                process.kill()
        self.engine.dispose()

    def start(self, *args, program="rulecrawler", cwd=None, **options):
        """A real program, for tests in which the process is the point."""
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        command = [PROGRAMS / program, *map(str, args)]
        self.processes.append(
            subprocess.Popen(command, env=self.env, cwd=cwd or self.folder, encoding="utf-8", **options)
        )
        return self.processes[-1]

    def finish(self, process, status=0, stdin=None):
        """Waits, and checks the exit status (None: any) and that no traceback was printed."""
        stdout, stderr = process.communicate(stdin, timeout=180)
        return _checked(subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr), status)

    def run(self, *args, status=0, stdin=None, program="rulecrawler", cwd=None):
        """`rulecrawler ARGS`, from the fork server. One that fetches makes no pause between requests."""
        if args and args[0] in ("add", "repair", "test", "page"):
            args = (args[0], "-s", "DOWNLOAD_DELAY=0", *args[1:])
        return self.finish(self.fork(*args, program=program, cwd=cwd, stdin=stdin or ""), status)

    def fork(self, *args, program="rulecrawler", cwd=None, stdin=""):
        """Starts a command from the fork server, which is a second quicker than `start`."""
        self.processes.append(forking.Child([program, *map(str, args)], self.env, cwd or self.folder, stdin))
        return self.processes[-1]

    def fork_crawl(self, *args):
        return self.fork("crawl", "rules", "-s", "DOWNLOAD_DELAY=0", *args, program="scrapy", cwd=ROOT)

    def start_crawl(self, *args, **options):
        return self.start("crawl", "rules", "-s", "DOWNLOAD_DELAY=0", *args, program="scrapy", cwd=ROOT, **options)

    def crawl(self, *args, status=0):
        """`scrapy crawl rules ARGS`, with no delay between requests."""
        return self.finish(self.fork_crawl(*args), status)

    def sql(self, statement, **values):
        with self.engine.begin() as connection:
            result = connection.execute(sa.text(statement), values)
            return [tuple(row) for row in result] if result.returns_rows else None

    def column(self, statement, **values):
        return [row[0] for row in self.sql(statement, **values)]

    def insert(self, table, **columns):
        statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES (:{', :'.join(columns)}) RETURNING id"
        return self.column(statement, **columns)[0]

    def add_rule(self, crawl_url, **columns):
        """One that reads `web.board`, unless the columns say otherwise."""
        return self.insert("rules", **{"app_name": "Site", "crawl_url": crawl_url, "item_selector": "li", **columns})

    def edit_rule(self, rule_id, **columns):
        changes = ", ".join(f"{name} = :{name}" for name in columns)
        self.sql(f"UPDATE rules SET {changes} WHERE id = :id", id=rule_id, **columns)

    def titles(self):
        return sorted(self.column("SELECT title FROM title_and_url"))

    def statuses(self, rule_id):
        return self.column("SELECT status FROM crawl_runs WHERE rule_id = :id ORDER BY id", id=rule_id)

    def last_run(self, rule_id):
        """Its status and message."""
        return self.sql("SELECT status, message FROM crawl_runs WHERE rule_id = :id ORDER BY id DESC", id=rule_id)[0]

    def health(self, rule_id):
        """Its health and reason."""
        return self.sql("SELECT health, reason FROM rule_health WHERE rule_id = :id", id=rule_id)[0]
