"""A crawl of rules with `render`, whose lists a script fills in: its time, and the memory of all its processes."""

import argparse
import json
import time
from contextlib import ExitStack, closing
from statistics import median

from benchmarks.boards import NAVIGATION, ROWS, database
from tests.support.processes import descendants, megabytes
from tests.support.web import Reply, Site

SAMPLE_SECONDS = 0.5
PAGE = f"<dl>{NAVIGATION}</dl><ul id=news></ul><script src=/list.js></script>"
SCRIPT = """fetch("/rows").then(reply => reply.json()).then(rows =>
    news.innerHTML = rows.map(row => `<li><a href="${row.link}">${row.title}</a></li>`).join(""))"""


def scripted_board(number: int) -> Site:
    site = Site(f"127.1.{number // 200}.{number % 200 + 1}")
    site["/list"], site["/list.js"] = PAGE, Reply(SCRIPT, headers={"Content-Type": "text/javascript"})
    site["/rows"] = json.dumps([{"link": f"/{n}.html", "title": f"Notice {n} of board {number}"} for n in range(ROWS)])
    return site


def one_round(sites: list[Site], settings: list[str]) -> tuple[float, float, float]:
    """The seconds, and the peaks of proportional and of resident memory."""
    with database(None) as app:
        for site in sites:
            app.add_rule(site.url(), item_selector="#news li", render=True)
        started, samples = time.perf_counter(), []
        crawl = app.start("crawl", *(word for setting in settings for word in ("-s", setting)))
        while crawl.poll() is None:
            processes = [crawl.pid, *descendants(crawl.pid)]
            samples.append([sum(megabytes(process, kind) for process in processes) for kind in ("Pss", "Rss")])
            time.sleep(SAMPLE_SECONDS)
        seconds = time.perf_counter() - started
        app.finish(crawl)
        assert len(app.titles()) == ROWS * len(sites)
    return seconds, *map(max, zip(*samples, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("-s", dest="settings", action="append", default=[], metavar="NAME=VALUE")
    options = parser.parse_args()
    with ExitStack() as stack:
        sites = [stack.enter_context(closing(scripted_board(number))) for number in range(options.rules)]
        rounds = [one_round(sites, options.settings) for _ in range(options.rounds)]
    seconds, proportional, resident = map(median, zip(*rounds, strict=True))
    print(f"{options.rules} rendered rules: {seconds:.1f} s, {proportional:,.0f} MB (PSS)")
    print(f"with shared memory counted once for each process: {resident:,.0f} MB (RSS)")


if __name__ == "__main__":
    main()
