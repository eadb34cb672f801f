"""Scrapy's commands, as this project changes them."""

import gc
import os

# A crawl leaves next to no cycles, and Python would search its modules and unstored items for them again and again.
gc.set_threshold(100_000)


def run_crawl(options: list[str]) -> None:
    """`scrapy crawl rules OPTIONS`, with no need of a scrapy.cfg. It ends the process."""
    from scrapy.cmdline import execute

    os.environ["SCRAPY_SETTINGS_MODULE"] = "rulecrawler.settings"
    execute(["scrapy", "crawl", "rules", *options])
