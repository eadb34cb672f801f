"""The CPU time and accuracy of finding an article's body, beside trafilatura: python -m benchmarks.articles FOLDER

The folder holds labelled pages in the form of the acceptance check `articles.py`.
"""

import argparse
import datetime as dt
import importlib
import sys
import time
from pathlib import Path
from statistics import median

import trafilatura

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.extract.article.article import read_article


def ours(page: Page) -> str:
    return read_article(page, dt.datetime.now(dt.UTC), None, "Notice", budget=Budget()).text


def theirs(page: Page) -> str:
    return trafilatura.extract(page.text) or ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    sys.path.insert(0, str(folder.parent))
    check = importlib.import_module("articles")
    cases = check.load(folder)
    for name, read in (("rulecrawler", ours), (f"trafilatura {trafilatura.__version__}", theirs)):
        times, right = [], 0
        for case in cases:
            kind = f"text/html; charset={case.spec['charset']}" if "charset" in case.spec else "text/html"
            page, started = Page("http://site.test/1.html", case.body, 200, {"content-type": kind}), time.process_time()
            text = read(page)
            times.append(time.process_time() - started)
            right += not any(check.text_faults(case.spec, text))
        print(f"{name}: {right} of {len(cases)} right, median {1000 * median(times):.0f} ms")


if __name__ == "__main__":
    main()
