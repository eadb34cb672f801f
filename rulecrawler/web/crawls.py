"""The crawls that `serve` starts. Each is the ordinary crawl in a process of its own, which ends with the server."""

import logging
import os
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rulecrawler.commands import tethered
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.store.db.connection import Database

logger = logging.getLogger(__name__)

LONGEST_CRAWL = 6 * 3600  # seconds; one that hangs must not keep all later ones from starting
_A_RULE_FAILED = 3  # an exit status; the rule's run says why


@dataclass(frozen=True)
class Crawls:
    database: Database
    settings: Mapping[str, str]  # Scrapy's, as `-s` gives them

    def run(self, rule_ids: Sequence[int] = ()) -> None:
        """Crawls these rules, or else all that are due. Raises RulecrawlerError if the crawl as a whole fails."""
        with subprocess.Popen(
            self._command(rule_ids),
            env=os.environ | {"DATABASE_URL": self.database.url.render_as_string(hide_password=False)},
            stdin=subprocess.PIPE,  # the tether
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,  # so that Ctrl-C reaches the server alone
        ) as crawl:
            assert crawl.stderr
            complaints = crawl.stderr.read().splitlines()
            status = crawl.wait()
        has_failed = status not in (0, _A_RULE_FAILED)
        last_words = complaints.pop() if has_failed and complaints else f"it ended with status {status}"
        for line in complaints:
            logger.warning("crawl: %s", line)
        if has_failed:
            raise RulecrawlerError(f"the crawl failed: {last_words.removeprefix('rulecrawler: ')}")

    def repeat(self, minutes: float) -> None:
        """Crawls now, and then this often, in the background. A crawl that takes longer delays the next."""

        def keep_crawling() -> None:
            while True:
                next_start = time.monotonic() + 60 * minutes
                try:
                    self.run()
                except (RulecrawlerError, OSError) as error:
                    logger.error("%s", error)
                time.sleep(max(0, next_start - time.monotonic()))

        threading.Thread(target=keep_crawling, name="crawls", daemon=True).start()

    def _command(self, rule_ids: Sequence[int]) -> list[str]:
        settings = {name: value for name, value in self.settings.items() if name != "DATABASE_URL"}
        options = [part for name, value in settings.items() for part in ("-s", f"{name}={value}")]
        if rule_ids:
            options += ["-a", f"rule={','.join(map(str, rule_ids))}"]
        return tethered.crawl_command(LONGEST_CRAWL, "--quiet", *options)
