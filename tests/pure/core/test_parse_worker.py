"""A second process reads pages exactly as the crawl's own would."""

import asyncio
import os
import signal
import subprocess

import pytest

from rulecrawler.core.errors import RunFailure
from rulecrawler.core.page import Page
from rulecrawler.crawl import parse_worker
from rulecrawler.crawl.parse_worker import ParseWorker
from rulecrawler.extract import extract
from tests.support.reading import LIST, NOW, rule

pytestmark = pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="one core gets no second process")
PAGES = [Page(LIST, f"<ul><li><a href={n}.htm>Notice {n}</a></ul>".encode()) for n in range(150)]


@pytest.fixture
def read_here(monkeypatch):
    """The pages that this process has read."""
    pages, sandboxed = [], parse_worker.sandboxed_async

    def noting(function, checked, page, *args, **options):
        pages.append(page)
        return sandboxed(function, checked, page, *args, **options)

    monkeypatch.setattr(parse_worker, "sandboxed_async", noting)
    return pages


def other_processes():
    found = subprocess.run(
        ["pgrep", "-P", str(os.getpid()), "-f", parse_worker.__name__], capture_output=True, text=True
    )
    return list(map(int, found.stdout.split()))


def with_readers(read_here, work):
    async def run():
        readers = ParseWorker()
        readers.start(rules=10_000)
        try:
            async with asyncio.timeout(60):
                while True:
                    read_here.clear()
                    await readers.extract(rule(), PAGES[0], NOW)
                    if not read_here:
                        return await work(readers)
                    await asyncio.sleep(0.05)
        finally:
            await readers.stop()

    outcome = asyncio.run(run())
    assert other_processes() == []
    return outcome


def test_the_pages_are_shared_and_a_failure_stays_with_its_rule(read_here):
    def work(readers):
        bad = readers.extract(rule(area_begin="<table>"), PAGES[0], NOW)
        return asyncio.gather(bad, *(readers.extract(rule(), page, NOW) for page in PAGES), return_exceptions=True)

    failure, *found = with_readers(read_here, work)
    assert isinstance(failure, RunFailure)
    assert failure.status == "area_not_found"
    assert found == [extract(rule(), page, NOW) for page in PAGES]
    assert 1 < len(read_here) < len(PAGES)


def test_no_page_is_lost_when_the_other_process_is_killed(read_here):
    async def work(readers):
        [other] = other_processes()
        os.kill(other, signal.SIGSTOP)
        found = asyncio.gather(*(readers.extract(rule(), page, NOW) for page in PAGES))
        await asyncio.sleep(0)
        os.kill(other, signal.SIGKILL)
        return await found

    assert with_readers(read_here, work) == [extract(rule(), page, NOW) for page in PAGES]
