"""A crawl over HTTPS, beside a stock Scrapy spider that only downloads the same pages, and beside urlwatch.

All three verify certificates.
"""

import argparse
from collections import defaultdict
from contextlib import closing
from statistics import median

import trustme

from benchmarks.boards import Web, add_rules, database, timed, timed_crawl
from tests.support.postgres import Postgres

DOWNLOAD_ONLY = """
import sys
from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess

class Download(Spider):
    name = "download"
    start_urls = open(sys.argv[1]).read().split()
    def parse(self, response):
        pass

process = AsyncCrawlerProcess({
    "LOG_LEVEL": "ERROR", "CONCURRENT_REQUESTS": 100, "CONCURRENT_REQUESTS_PER_DOMAIN": 1, "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_VERIFY_CERTIFICATES": True, "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False,
})
process.crawl(Download)
process.start()
"""


def one_round(postgres: Postgres, web: Web, authority: trustme.CA, urlwatch: str | None) -> dict[str, float]:
    with database(postgres) as app:
        folder, urls = app.folder, [web.url(board) for board in range(web.boards)]
        authority.cert_pem.write_to_path(folder / "roots.pem")
        app.env |= dict.fromkeys(["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"], str(folder / "roots.pem"))
        add_rules(app, urls)
        (folder / "urls").write_text("\n".join(urls))
        (folder / "jobs").write_text("---\n".join(f"url: {url}\nfilter:\n  - css: '#news tr'\n" for url in urls))
        peer = [f"--{name}={folder / file}" for name, file in (("urls", "jobs"), ("cache", "cache"), ("config", "rc"))]
        programs = {"rulecrawler": lambda: timed_crawl(app)}
        if urlwatch:
            programs["urlwatch"] = lambda: timed(app, urlwatch, *peer)

        def seconds(program) -> float:
            web.served.clear()
            cost = program()
            assert len(web.served) == web.boards
            return cost.seconds

        times = {"download only": seconds(lambda: timed(app, "python", "-c", DOWNLOAD_ONLY, str(folder / "urls")))}
        for run in ("first", "later"):
            times |= {f"{name}, {run} run": seconds(program) for name, program in programs.items()}
            web.publish()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", type=int, default=2000)
    parser.add_argument("--hosts", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--urlwatch", metavar="PATH", help="the absolute path of that program")
    options, authority = parser.parse_args(), trustme.CA()
    seconds, ratios = defaultdict(list), defaultdict(list)
    with Postgres(durable=True) as postgres, closing(Web(options.rules, options.hosts, authority)) as web:
        for _ in range(options.rounds):
            times = one_round(postgres, web, authority, options.urlwatch)
            for name, time in times.items():
                seconds[name].append(time)
                ratios[name].append(time / times["download only"])
    for name in seconds:
        print(f"{name:24}{median(seconds[name]):6.1f} s {median(ratios[name]):5.2f}x")


if __name__ == "__main__":
    main()
