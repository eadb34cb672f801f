"""How fast `import` reads pages of about 30 kB, and whether its memory grows with their number."""

import argparse
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import mean

from benchmarks.boards import database
from tests.support.archives import record, write_files
from tests.support.postgres import Postgres
from tests.support.product import Product

HANZI = [bytes([0xB0 + n // 94, 0xA1 + n % 94]).decode("gb2312") for n in range(3500)]


def pages(count: int) -> Iterator[tuple[str, bytes]]:
    """Half in Chinese (GBK) and half in Latin letters. Each has its own text, amid menus, a side bar and a script."""
    chance = random.Random(1)
    latin = ["".join(chance.choices("etaoinshrdlucmfwyp", k=chance.randint(2, 9))) for _ in range(20_000)]
    chinese = ["".join(chance.choices(HANZI, k=2)) for _ in range(20_000)]
    common = [1 / rank for rank in range(1, 20_001)]
    for n in range(count):
        vocabulary, space, stop, encoding = (chinese, "", "。", "gbk") if n % 2 else (latin, " ", ". ", "utf-8")
        words = iter(chance.choices(vocabulary, common, k=3000))

        def phrase(length: int, words: Iterator[str] = words, space: str = space) -> str:
            return space.join(next(words) for _ in range(length))

        title = f"{phrase(6)} {n}"
        menu = "".join(f'<li class="entry"><a href="/channel/{k}/index.html">{phrase(2)}</a></li>' for k in range(170))
        side = "".join(f'<li><a href="/news/{n + k}.html">{phrase(6)}</a><span>03-05</span></li>' for k in range(40))
        text = "".join(f"<p>{''.join(phrase(15) + stop for _ in range(4))}</p>\n" for _ in range(20))
        script = "".join(f"window.setting{k} = {{enabled: true, weight: {k}}};\n" for k in range(130))
        page = f"""<!DOCTYPE html><html><head><meta charset="{encoding}"><title>{title}</title><script>{script}</script>
            </head><body><div class="nav"><ul>{menu}</ul></div><div class="wrap"><div class="content"><h1>{title}</h1>
            <p>Published: 2014-03-{n % 28 + 1:02}</p>{text}<p><a href="/files/{n}.pdf">{phrase(3)}</a></p></div>
            <div class="sidebar"><ul>{side}</ul></div></div><div class="footer">{phrase(20)}</div></body></html>"""
        yield f"site{n % 10}.example.org/news/{n}.html", page.encode(encoding)


def write(folder: Path, count: int, as_mirror: bool) -> float:
    """Returns the mean size of a page."""
    sizes = []
    for name, body in pages(count):
        sizes.append(len(body))
        if as_mirror:
            write_files(folder, {name: body})
        else:
            with (folder / "crawl.warc.gz").open("ab") as archive:
                archive.write(record(f"http://{name}", body, gzipped=True))
    return mean(sizes)


def timed_import(app: Product, folder: Path) -> tuple[float, float, float]:
    """Seconds, and the peak memory in MB of the command's own process and of the largest that it started."""
    started, process, peaks = time.perf_counter(), app.start("import", folder), {}
    while process.poll() is None:
        for path in Path("/proc").glob("[0-9]*/status"):
            with suppress(OSError, KeyError):
                status = dict(line.split(":", 1) for line in path.read_text().splitlines())
                if process.pid in (int(status["Pid"]), int(status["PPid"])):
                    peaks[int(status["Pid"])] = int(status["VmHWM"].split()[0]) / 1024
        time.sleep(0.2)
    seconds = time.perf_counter() - started
    app.finish(process)
    return seconds, peaks.pop(process.pid), max(peaks.values(), default=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000, help="a tenth as many are imported for comparison")
    parser.add_argument("--sqlite", action="store_true", help="instead of Postgres")
    parser.add_argument("--mirror", action="store_true", help="a mirror folder instead of a gzipped WARC file")
    options = parser.parse_args()
    with Postgres(durable=True) as postgres:
        for count in (options.pages // 10, options.pages):
            with tempfile.TemporaryDirectory() as folder, database(None if options.sqlite else postgres) as app:
                size = write(Path(folder), count, options.mirror)
                seconds, own, reader = timed_import(app, Path(folder))
                assert app.column("SELECT count(*) FROM articles WHERE length(text) > 2000") == [count]
                again = timed_import(app, Path(folder))[0]
                print(
                    f"{count:6,} pages of {size / 1000:.0f} kB: {seconds:5.1f} s, {count / seconds:3.0f} pages/s; "
                    f"{own:3.0f} MB, and {reader:3.0f} MB in a reader; again: {again:4.1f} s"
                )


if __name__ == "__main__":
    main()
