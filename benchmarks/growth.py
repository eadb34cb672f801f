"""How a crawl grows with the rules, with the stored items, and with the rules of a single host."""

import argparse
import time
from contextlib import closing
from statistics import median

from benchmarks.boards import Web, add_rules, database, timed, timed_crawl
from benchmarks.filler import fill
from tests.support.postgres import Postgres

ROUNDS = 3


def with_rules(postgres: Postgres | None) -> None:
    seconds = {}
    for count in (2000, 20_000):
        with closing(Web(count, count // 10)) as web, database(postgres) as app:
            add_rules(app, [web.url(n) for n in range(count)])
            costs = []
            for _ in range(1 + ROUNDS):
                costs.append(timed_crawl(app))
                web.publish()
            for run, some in (("first", costs[:1]), ("later", costs[1:])):
                taken, megabytes = median(cost.seconds for cost in some), max(cost.megabytes for cost in some)
                ratio = taken / seconds.setdefault(run, taken)
                print(f"  {count:6,} rules, {run} run {taken:6.1f} s {ratio:5.1f}x {megabytes:4.0f} MB")


def with_items(postgres: Postgres | None) -> None:
    with closing(Web(2000, 200)) as web, database(postgres) as small, database(postgres) as large:
        fill(large.url, 4_960_000, 200)
        for app in (small, large):
            add_rules(app, [web.url(n) for n in range(web.boards)])
            timed_crawl(app)
        rounds = []
        for _ in range(ROUNDS):
            web.publish()
            rounds.append([timed_crawl(app).seconds for app in (small, large)])
        few, many = map(median, zip(*rounds, strict=True))
        print(f"  later run: {few:.1f} s with 40,000 items, {many:.1f} s with 5,000,000: {many / few:.2f}x")


def with_one_host(postgres: Postgres | None) -> None:
    """With the default politeness. 200 hosts have two rules each; then another host with 200 rules joins them."""
    with closing(Web(600, 201)) as web:
        others = [web.url(n, host=n % 200) for n in range(400)]
        for big in ([], [web.url(n, host=200) for n in range(400, 600)]):
            with database(postgres) as app:
                add_rules(app, big + others)
                started, cost = time.monotonic(), timed(app, "rulecrawler", "crawl")
                done = max(web.served[n] for n in range(400)) - started
                print(f"  {len(big):3} rules on one host: the others take {done:.1f} s, all in {cost.seconds:.1f} s")


def main() -> None:
    parts = {"rules": with_rules, "items": with_items, "host": with_one_host}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--sqlite", action="store_true", help="instead of Postgres")
    options = parser.parse_args()
    with Postgres(durable=True) as postgres:
        for name in [options.only] if options.only else parts:
            print(f"Growth: {name}")
            parts[name](None if options.sqlite else postgres)


if __name__ == "__main__":
    main()
