"""The CPU time of a draft: for ordinary pages, and for pages of 2 MB."""

import argparse
import datetime as dt
import resource
import time
from pathlib import Path
from statistics import median

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.process.sandbox import collecting_afterwards
from rulecrawler.infer.draft.drafts import draft_rules
from tests.support.layouts import LAYOUTS, links, list_of, surrounded
from tests.support.reading import LIST, NOW

SIZE = 2_000_000


def seconds_for(body: bytes) -> float:
    with collecting_afterwards():
        started = time.process_time()
        draft_rules(Page(LIST, body), NOW, Budget())
        return time.process_time() - started


def long_list(name: str) -> str:
    layout = LAYOUTS[name]._replace(pace=1)
    row_size = len(list_of(layout._replace(count=100)).encode()) / 100
    return surrounded(list_of(layout._replace(count=int(SIZE / row_size))), layout.language)


def large_table() -> str:
    """1 MB in 400 rows, as a word processor writes them."""
    cell = '<td style="{}"><p class="MsoNormal"><span lang="EN-US"><font face="Arial">{}</font></span></p></td>'
    rows = []
    for n in range(400):
        link = f'<a href="/notice/{9000 - n}.htm">Notice {n} about the works in the harbour</a>'
        texts = (n, link, NOW.date() - dt.timedelta(n), "Harbour Office", "Works", "Open", f"R-{n}", f"{n},000")
        rows.append("".join(cell.format("border: solid windowtext 1pt; " * 7, text) for text in texts))
    return surrounded(f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>")


def portal() -> str:
    """Every layout, over and over."""
    boxes = "".join(f"<section>{list_of(layout)}</section>" for layout in LAYOUTS.values())
    return surrounded(boxes * round(SIZE / len(boxes.encode())))


def large_menu() -> str:
    menus = (links('<li><a href="/m/{n}/">{t}</a></li>', "en", 40, 2, 40 * n) for n in range(SIZE // 2100))
    return surrounded("".join(f"<div><ul>{menu}</ul></div>" for menu in menus) + list_of(LAYOUTS["flat headings"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="saved pages, instead of the made-up ordinary ones")
    bodies = [path.read_bytes() for path in parser.parse_args().pages]
    bodies = bodies or [surrounded(list_of(layout), layout.language).encode() for layout in LAYOUTS.values()]
    times = list(map(seconds_for, bodies))
    print(f"{len(times)} pages, median {median(map(len, bodies)) / 1000:.0f} kB: ", end="")
    print(f"median {median(times):.2f} s, slowest {max(times):.2f} s")
    large = {name: long_list(name) for name in ("plain list", "case and summary", "whole posts", "flat headings")}
    for name, source in (large | {"400 rows": large_table(), "portal": portal(), "large menu": large_menu()}).items():
        print(f"{name:18}{len(source.encode()) / 1e6:4.1f} MB: {seconds_for(source.encode()):4.1f} s", flush=True)
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
