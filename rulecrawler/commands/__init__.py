"""Scrapy's commands, as this project changes them."""

import gc
import os

gc.set_threshold(20_000, 10, 20)  # by default, Python searches the modules for garbage again and again as they load


def run_crawl(options: list[str]) -> None:
    """`scrapy crawl rules OPTIONS`, with no need of a scrapy.cfg. It ends the process."""
    from scrapy.cmdline import execute

    os.environ["SCRAPY_SETTINGS_MODULE"] = "rulecrawler.settings"
    execute(["scrapy", "crawl", "rules", *options])
