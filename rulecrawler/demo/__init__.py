"""The demo: example boards on loopback, `rules_seed.sql` and a real crawl, in a database that is thrown away."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from tempfile import TemporaryDirectory
from typing import Any

from rulecrawler.core.bundled import bundled
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.demo.boards import Boards
from rulecrawler.store.database import Database
from rulecrawler.store.items import items_by_section
from rulecrawler.store.migrate import open_database
from rulecrawler.store.script import run_script

_SEED_ADDRESS = "127.0.0.1:8765"


@contextmanager
def crawled_demo() -> Iterator[tuple[Database, list[tuple[Any, ...]]]]:
    """The database and its items. The boards stay up meanwhile, so that the links work."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Boards) as server, TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        address, url = f"127.0.0.1:{server.server_port}", f"sqlite:///{folder}/demo.db"
        try:
            with open_database(url) as database:
                run_script(database, bundled("rules_seed.sql").read_text("utf-8").replace(_SEED_ADDRESS, address))
                print(f"Crawling the example boards on http://{address}/ with the rules of rules_seed.sql", flush=True)
                command = [sys.executable, "-P", "-m", "rulecrawler", "crawl", "-s", "DOWNLOAD_DELAY=0"]
                if subprocess.run(command, env=os.environ | {"DATABASE_URL": url, "no_proxy": "*"}).returncode:
                    raise RulecrawlerError("the demo's crawl failed")
                with database.reading() as session:
                    items = items_by_section(session)
                yield database, items
        finally:
            server.shutdown()
