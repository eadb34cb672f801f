"""The demo: example boards on loopback, `rules_seed.sql` and real crawls, in a database that is thrown away."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.resources import bundled
from rulecrawler.crawl.articles.attachments import has_reader
from rulecrawler.demo.boards import ExampleSites
from rulecrawler.store.db.connection import Database
from rulecrawler.store.db.migrate import open_database
from rulecrawler.store.db.script import run_script
from rulecrawler.store.rules.rules import update_rule

SETTINGS = {"DOWNLOAD_DELAY": "0"}
_SEED_ADDRESS = "127.0.0.1:8765"
_TOWN_RULE, _TENDERS_RULE = 2, 3  # in rules_seed.sql


class Demo(NamedTuple):
    database: Database
    sites: ExampleSites
    reads_documents: bool

    def crawl(self, *options: str) -> None:
        settings = [f"--set={name}={value}" for name, value in SETTINGS.items()]
        command = [sys.executable, "-P", "-m", "rulecrawler", "crawl", *settings, *options]
        sys.stdout.flush()
        if subprocess.run(command, env=os.environ | {"DATABASE_URL": str(self.database.url)}).returncode:
            raise RulecrawlerError("the demo's crawl failed")

    def amend_a_tender(self) -> None:
        """The port moves a deadline, and a second crawl notices."""
        self.sites.is_amended = True
        self.crawl("--quiet", "-a", f"rule={_TENDERS_RULE}")


@contextmanager
def running_demo() -> Iterator[Demo]:
    """The rules are loaded, but have not run. The boards stay up meanwhile, so that the links work."""
    unproxied = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    os.environ["no_proxy"] = unproxied if unproxied == "*" else f"127.0.0.1,{unproxied}"
    with ExampleSites() as sites, TemporaryDirectory() as folder:
        threading.Thread(target=sites.serve_forever, args=(0.05,), daemon=True).start()
        try:
            with open_database(f"sqlite:///{folder}/demo.db") as database:
                run_script(database, bundled("rules_seed.sql").read_text("utf-8").replace(_SEED_ADDRESS, sites.address))
                reads_documents = has_reader()
                with database.writing() as session:
                    update_rule(session, _TENDERS_RULE, {"fetch_attachments": reads_documents})
                    for rule_id in (_TOWN_RULE, _TENDERS_RULE):  # the town reposts one of the port's tenders
                        update_rule(session, rule_id, {"group_by": "title", "tags": "local"})
                yield Demo(database, sites, reads_documents)
        finally:
            sites.shutdown()
