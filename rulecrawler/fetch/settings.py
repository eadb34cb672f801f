"""The Scrapy settings of a crawl or a command. One that would be ignored here is refused by name."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from scrapy.settings import BaseSettings, Settings, default_settings
from scrapy.utils.conf import closest_scrapy_cfg

from rulecrawler import settings as project_settings
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.text.display import printable, redacted

_NUMBERS = dict.fromkeys(["DOWNLOAD_DELAY", "DOWNLOAD_TIMEOUT"], float) | dict.fromkeys(
    ["CONCURRENT_REQUESTS", "DOWNLOAD_MAXSIZE", "REDIRECT_MAX_TIMES", "METAREFRESH_MAXDELAY", "RENDER_PAGES"], int
)
_REFUSED = {
    "SCHEDULER* DUPEFILTER_* *_PRIORITY_ADJUST": "requests don't pass through the scheduler",
    "JOBDIR": "the database holds a crawl's state, so the next run resumes it anyway",
    "SPIDER_MIDDLEWARES* URLLENGTH_LIMIT HTTPERROR_* SCRAPER_SLOT_*": "responses don't pass through spider middlewares",
    "DEPTH_*": "use a rule's max_pages",
    "REFERER_ENABLED REFERRER_*": "put a Referer in a rule's headers",
    "HTTPAUTH_*": "put the user and password in a rule's crawl_url",
    "DOWNLOAD_VERIFY_CERTIFICATES DOWNLOADER_CLIENTCONTEXTFACTORY": "use a rule's verify_tls",
    "COOKIES_DEBUG": "use: rulecrawler page URL --headers",
    "RETRY_EXCEPTIONS RETRY_GIVE_UP_LOG_LEVEL": "RETRY_TIMES and RETRY_HTTP_CODES are the ones that count",
    "METAREFRESH_IGNORE_TAGS": "METAREFRESH_ENABLED and METAREFRESH_MAXDELAY are the ones that count",
    "TWISTED_REACTOR TWISTED_REACTOR_ENABLED": "the crawl needs Scrapy's default reactor",
    "TELNETCONSOLE_* REMOTE_CONTROL_*": "a crawl takes no commands; use: rulecrawler status",
    "ITEM_PROCESSOR": "the crawl needs its own; add to ITEM_PIPELINES instead",
}


class BadSetting(RulecrawlerError):
    """Wrong usage, which ends a command with exit status 2."""


def crawl_settings(overrides: Mapping[str, str]) -> Settings:
    """The project's settings, with those of `-s` on top. Raises BadSetting."""
    settings = Settings()
    settings.setmodule(project_settings, "project")
    settings.setdict(dict(overrides), "cmdline")
    prepare_settings(settings)
    return settings


def prepare_settings(settings: BaseSettings) -> None:
    """Raises BadSetting."""
    if not closest_scrapy_cfg():  # Scrapy would find no folder for the cache, and quietly do without it
        cache = Path(".scrapy", settings["HTTPCACHE_DIR"]).absolute()
        settings.set("HTTPCACHE_DIR", str(cache), "cmdline")
    for name, kind in _NUMBERS.items():
        try:
            kind(settings[name])
        except ValueError:
            raise BadSetting(f"-s {name}= takes a plain number, such as 20") from None
    for name in filter(lambda name: _is_changed(settings, name), settings):
        for patterns, why in _REFUSED.items():
            if any(fnmatchcase(name, pattern) for pattern in patterns.split()):
                raise BadSetting(f"the setting {name} can't be used with rulecrawler: {why}")


def _is_changed(settings: BaseSettings, name: str) -> bool:
    usual = getattr(project_settings, name, getattr(default_settings, name, None))
    if name.endswith("_BASE") or not settings.getpriority(name):
        return False
    if isinstance(usual, bool):
        with suppress(ValueError):
            return settings.getbool(name) != usual
    return settings[name] != usual and str(settings[name]) != str(usual)


def mask_the_log() -> None:
    """Scrapy's records quote addresses, which may hold passwords and tokens."""
    for handler in logging.root.handlers:
        handler.addFilter(_without_secrets)


def _without_secrets(record: logging.LogRecord) -> bool:
    record.msg, record.args = printable(redacted(record.getMessage())), None
    if record.exc_info:
        record.exc_text = printable(redacted(logging.Formatter().formatException(record.exc_info)))
    return True
