"""How long one crawl takes to fetch, read and index ten-page PDF files, each attached to a notice of its own."""

import argparse
import random
from contextlib import closing, nullcontext

from benchmarks.boards import database, timed_crawl
from tests.support.archives import article
from tests.support.documents import pdf
from tests.support.postgres import Postgres
from tests.support.web import Reply, Site, board

PAGES, LINES, WORDS = 10, 50, 14  # of a file, a page and a line
VOCABULARY = 20_000


def publish(site: Site, count: int) -> None:
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlucmfwyp", k=chance.randint(2, 9))) for _ in range(VOCABULARY)]

    def page() -> str:
        return "\n".join(" ".join(chance.choices(words, k=WORDS)) for _ in range(LINES))

    site["/list"] = board(*range(count))
    for n in range(count):
        site[f"/item/{n}"] = article(f"Notice {n}", f'<a href="/files/{n}.pdf">Tender documents</a>')
        site[f"/files/{n}.pdf"] = Reply(
            pdf(*(page() for _ in range(PAGES))), headers={"Content-Type": "application/pdf"}
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=200)
    parser.add_argument("--sqlite", action="store_true", help="instead of Postgres")
    options = parser.parse_args()
    server = nullcontext() if options.sqlite else Postgres(durable=True)
    with server as postgres, database(postgres) as app, closing(Site("127.0.1.1")) as site:
        publish(site, options.files)
        app.add_rule(site.url(), fetch_attachments=True)
        cost = timed_crawl(app)
        [(read, characters)] = app.sql("SELECT count(*), sum(length(text)) FROM attachments WHERE status = 'ok'")
        assert read == options.files
    print(f"{read:,} files of {PAGES} pages and {characters // read:,} characters: {cost.seconds:.1f} s")


if __name__ == "__main__":
    main()
