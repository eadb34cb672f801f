"""Fetching outside a crawl, many times in one process."""

import subprocess
import sys

from tests.support.product import clean_environment

PROGRAM = """
import datetime, sys
from concurrent.futures import ThreadPoolExecutor
from rulecrawler.fetch.navigation.pager import first_pages
from rulecrawler.fetch.service import fetching
from rulecrawler.rules.request.source import source_of

def get(service):
    sources = [source_of({"crawl_url": sys.argv[1]})]
    return service.run(lambda fetcher: first_pages(fetcher, sources, datetime.datetime.now()))[0].text

for agent in ("one", "two"):
    with fetching({"USER_AGENT": agent, "DOWNLOAD_DELAY": "0"}) as service, ThreadPoolExecutor() as threads:
        print(*threads.map(get, [service, service, service.afresh()]))
"""


def test_services_follow_each_other_with_their_own_settings_and_serve_many_threads(site):
    site["/list"] = lambda request: request.headers["user-agent"]
    command = [sys.executable, "-c", PROGRAM, site.url()]
    done = subprocess.run(command, env=clean_environment(), capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("one one one\ntwo two two\n", "")
    assert len(site.asked("/robots.txt")) == 4
