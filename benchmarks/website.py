"""How fast the website answers with 100,000 and with 1,000,000 items in 2,000 sections, and what `export` takes."""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median, quantiles

from benchmarks.boards import database, timed
from benchmarks.filler import CHINESE, COMMON_CHINESE, COMMON_ENGLISH, ENGLISH, section_names
from tests.support.postgres import Postgres
from tests.support.product import ROOT, Product
from tests.support.website import Website

SIZES, SECTIONS, ARTICLE_EVERY = (100_000, 1_000_000), 2000, 20
Parameters = dict[str, object]


class Reader:
    """Makes up requests. Two readers choose the same sections and words."""

    def __init__(self, app: Product) -> None:
        self.web, self._rng = Website(app, as_program=True), random.Random(0)
        self._places = app.column("SELECT place FROM title_and_url WHERE id % 100 = 0")

    def milliseconds(self, path: str, choose: "Callable[[Reader], Parameters]") -> float:
        parameters, started = choose(self), time.perf_counter()
        self.web.get(path, **parameters)
        return 1000 * (time.perf_counter() - started)

    def section(self) -> Parameters:
        return dict(zip(("app", "area"), section_names(self._rng.randrange(SECTIONS)), strict=True))

    def site(self) -> Parameters:
        return {"app": self.section()["app"]}

    def depth(self) -> Parameters:
        """Anywhere in the newer half, so that a page of a section is seldom the last."""
        return {"before": self._places[int(len(self._places) * self._rng.uniform(0.5, 1))]}

    def commonest(self) -> Parameters:
        return {"q": self._rng.choice([COMMON_CHINESE, COMMON_ENGLISH, COMMON_CHINESE[0]])}

    def words(self, count: int = 1) -> Parameters:
        return {"q": " ".join(self._chosen(self._rng.choice([CHINESE, ENGLISH]), count))}

    def comparison(self, word: str = "") -> Parameters:
        wanted, unwanted = self._chosen(ENGLISH, 2)
        return {"q": f"{word or wanted} budget>{self._rng.choice(['50k', '500k', '5m'])} -buyer:{unwanted}"}

    def week(self) -> Parameters:
        first = self._rng.randrange(7, 90)
        return {"q": f"{self._rng.choice([COMMON_ENGLISH, *self._chosen(ENGLISH, 3)])} date:-{first}d..-{first - 6}d"}

    def phrase(self) -> Parameters:
        vocabulary, space = self._rng.choice([(CHINESE, ""), (ENGLISH, " ")])
        return {"q": f'"{space.join(self._chosen(vocabulary[:100], 2))}"'}

    def absent_phrase(self) -> Parameters:
        """The worst case: the index offers most articles, and none has a space between these words."""
        return {"q": f'"{" ".join(self._chosen(CHINESE[:10], 2))}"'}

    def _chosen(self, vocabulary: list[str], count: int) -> list[str]:
        """Each order of magnitude of frequency is as likely as another."""
        return [vocabulary[int(len(vocabulary) ** self._rng.random()) - 1] for _ in range(count)]


REQUESTS: dict[str, tuple[str, Callable[[Reader], Parameters]]] = {
    "front page": ("/", lambda r: {}),
    "site": ("/", Reader.site),
    "section": ("/", Reader.section),
    "deep page": ("/", Reader.depth),
    "deep page of a site": ("/", lambda r: r.site() | r.depth()),
    "Atom feed of all": ("/feed.atom", lambda r: {}),
    "RSS feed of all": ("/feed.rss", lambda r: {}),
    "JSON feed of all": ("/feed.json", lambda r: {}),
    "feed of a section": ("/feed.atom", Reader.section),
    "search: very common word": ("/search", Reader.commonest),
    "search: very common word, deep page": ("/search", lambda r: r.commonest() | r.depth()),
    "search: any word": ("/search", Reader.words),
    "search: two words": ("/search", lambda r: r.words(2)),
    "search: phrase of common words": ("/search", Reader.phrase),
    "search: such a phrase that is nowhere": ("/search", Reader.absent_phrase),
    "search: any word in a site": ("/search", lambda r: r.words() | r.site()),
    "search: any word in a section": ("/search", lambda r: r.words() | r.section()),
    "query: word, comparison, negation": ("/search", Reader.comparison),
    "query: the same with a common word": ("/search", lambda r: r.comparison(COMMON_ENGLISH)),
    "query: word, a week of dates": ("/search", Reader.week),
    "query: sorted by a field": ("/search", lambda r: r.words() | {"sort": "-budget"}),
    "query: all, sorted by a field": ("/table", lambda r: {"sort": "deadline"}),
    "feed of a search": ("/feed.atom", Reader.words),
    "/sites": ("/sites", lambda r: {}),
    "/sources": ("/sources", lambda r: {}),
}


def time_requests(small: Product, large: Product, only: str, rounds: int) -> None:
    readers = Reader(small), Reader(large)
    print(f"{'milliseconds, one request at a time':38} {'100,000':>14} {'1,000,000':>14}")
    print(f"{'':38}" + "   median   95%" * 2 + "  growth of the median")
    for name, request in REQUESTS.items():
        if only in name:
            times = [[reader.milliseconds(*request) for reader in readers] for _ in range(rounds + 3)]
            few, many = zip(*times[3:], strict=True)  # the first compile templates and open connections
            figures = "".join(f"{median(some):9.1f}{quantiles(some, n=20)[-1]:6.0f}" for some in (few, many))
            print(f"{name:38}{figures}{median(many) / median(few):7.1f}x", flush=True)


def time_exports(app: Product, only: str) -> None:
    for kind in ("csv", "jsonl", "xml"):
        if only in f"export {kind}":
            cost = timed(app, "rulecrawler", "export", "--format", kind)
            print(f"export {kind:6}{cost.seconds:5.0f} s {cost.megabytes:5.0f} MB", flush=True)


def filled(stack: ExitStack, postgres: Postgres | None, items: int) -> Product:
    """By another process: the memory that this one holds would count as the export's."""
    app = stack.enter_context(database(postgres))
    arguments = map(str, [app.url, items, SECTIONS, "--article-every", ARTICLE_EVERY])
    subprocess.run([sys.executable, "-m", "benchmarks.filler", *arguments], cwd=ROOT, check=True)
    return app


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sqlite", action="store_true", help="instead of Postgres")
    parser.add_argument("--only", default="", metavar="TEXT", help="the lines whose names hold this")
    parser.add_argument("--rounds", type=int, default=100, metavar="N", help="requests of each kind")
    parser.add_argument("--filled", nargs=2, metavar="URL", help="use two databases that benchmarks.filler has filled")
    options = parser.parse_args()
    with ExitStack() as stack:
        if options.filled:
            folders = (Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in SIZES)
            small, large = (stack.enter_context(closing(app)) for app in map(Product, options.filled, folders))
        else:
            postgres = None if options.sqlite else stack.enter_context(Postgres())
            small, large = (filled(stack, postgres, items) for items in SIZES)
        time_requests(small, large, options.only, options.rounds)
        time_exports(large, options.only)


if __name__ == "__main__":
    main()
