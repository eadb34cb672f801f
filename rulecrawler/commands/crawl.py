"""`scrapy crawl`, with a progress bar, a summary and an exit status that cron can trust."""

import argparse
import gc
import io
import logging
import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import scrapy.core.downloader  # noqa: F401 - it inspects every loaded module, so it comes before ours
from scrapy import signals
from scrapy.commands import crawl
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError

from rulecrawler.core.text.display import one_line
from rulecrawler.crawl.plan import Selection
from rulecrawler.crawl.report import Report
from rulecrawler.fetch.settings import BadSetting, prepare_settings
from rulecrawler.store.db.connection import Database

_CHECKED_EXPORTS = {
    "scrapy.extensions.feedexport.FeedExporter": None,
    "rulecrawler.crawl.export_check.CheckedExporter": 0,
}


class Command(crawl.Command):
    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--quiet", action="store_true", help="print only changes of health and fatal errors")

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        opts.loglevel = opts.loglevel and opts.loglevel.upper()
        if opts.loglevel and opts.loglevel not in logging.getLevelNamesMapping():
            raise UsageError("-L takes DEBUG, INFO, WARNING or ERROR", print_help=False)
        super().process_options(args, opts)
        assert self.settings
        try:
            prepare_settings(self.settings)
        except BadSetting as error:
            raise UsageError(str(error), print_help=False) from None
        if self.settings.getdict("FEEDS") or self.settings["FEED_URI"]:
            self.settings["EXTENSIONS_BASE"].update(_CHECKED_EXPORTS, priority="cmdline")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if args != ["rules"]:
            strays = one_line(" ".join(arg for arg in args if arg != "rules"))
            raise UsageError(f"unknown spider or option: {strays}" if strays else "name the spider: scrapy crawl rules")
        try:
            Selection.from_arguments(opts.spargs)
        except ValueError as error:
            raise UsageError(str(error), print_help=False) from None
        assert self.crawler_process
        crawler = self._create_crawler("rules")
        _tune_process(crawler)
        with _progress_bar(crawler, wanted=sys.stderr.isatty() and not opts.quiet and not opts.loglevel):
            self.crawler_process.crawl(crawler, **opts.spargs)
            self.crawler_process.start()
        spider: Any = crawler.spider
        has_started = not self.crawler_process.bootstrap_failed
        report = spider.job.report if has_started else Report(fatal="Scrapy could not start")
        lines = report.alarms if opts.quiet else _summary(report, crawler.settings["DATABASE_URL"])
        _print(lines, sys.stderr if "stdout:" in crawler.settings.getdict("FEEDS") else sys.stdout)
        if report.error:
            print(f"rulecrawler: {report.error}", file=sys.stderr)
        self.exitcode = report.exit_status


def _tune_process(crawler: Crawler) -> None:
    """Make no log records that nobody will see, and don't search the loaded modules for garbage again and again."""
    for name in ("scrapy", "rulecrawler"):  # not all: Apprise's records are how we learn why a target failed
        logging.getLogger(name).setLevel(crawler.settings["LOG_LEVEL"])
    gc.freeze()
    files, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # cron's 1,024 files would have us close connections that are needed again
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(files, 4096), most))


def _summary(report: Report, database_url: str | None) -> list[str]:
    """It names the database, since a crawl and a website that use different ones show nothing else amiss."""
    lines = list(report.summary())
    return [f"Database: {one_line(Database(database_url).name)}", *lines] if lines else []


def _print(lines: list[str], stream: Any) -> None:
    if isinstance(stream, io.TextIOWrapper):  # LOG_STDOUT puts something else there
        stream.reconfigure(errors="backslashreplace")
    for line in lines:
        print(line, file=stream)


@contextmanager
def _progress_bar(crawler: Crawler, wanted: bool) -> Iterator[None]:
    if not wanted:
        yield
        return
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), "rules, {task.fields[new]:,} new items"
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None, new=0)

        def watch(spider: Any) -> None:
            spider.job.report.on_progress = lambda report: bar.update(
                task, total=report.due, completed=report.statuses.total(), new=report.items_new
            )

        crawler.signals.connect(watch, signals.spider_opened)
        yield
