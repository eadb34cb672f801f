"""Scrapy's settings. Change one for a run with `-s NAME=VALUE`."""

import os

from scrapy.settings import default_settings

from rulecrawler import __version__
from rulecrawler.core import limits

# Scrapy's cookie middleware is off, but whoever turns it on must not make tldextract download its list.
os.environ.setdefault("TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS", "")

BOT_NAME = "rulecrawler"
SPIDER_MODULES = ["rulecrawler.spiders"]
COMMANDS_MODULE = "rulecrawler.commands"
ITEM_PIPELINES = {"rulecrawler.pipelines.StorePipeline": 300}
ITEM_PROCESSOR = "rulecrawler.pipelines.Pipelines"
LOG_FORMATTER = "rulecrawler.pipelines.QuietLog"
LOG_LEVEL = "ERROR"

# Politeness rules
USER_AGENT = f"Mozilla/5.0 (compatible; rulecrawler/{__version__})"
ROBOTSTXT_OBEY = True
ROBOTSTXT_USER_AGENT = "rulecrawler"
CONCURRENT_REQUESTS = 100
CONCURRENT_REQUESTS_PER_DOMAIN = 1
DOWNLOAD_DELAY = 1
DOWNLOAD_DELAY_JITTER = 0
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}

# Limits
DOWNLOAD_TIMEOUT = 30
DOWNLOAD_MAXSIZE = limits.PAGE_BYTES
DOWNLOAD_WARNSIZE = 0
RENDER_PAGES = 3  # that the browser has open at a time
REDIRECT_MAX_TIMES = 10
METAREFRESH_MAXDELAY = limits.REFRESH_SECONDS

CHROMIUM_PATH = ""  # the default is `chromium` on PATH, else Playwright's own
CHROMIUM_SANDBOX = True

# Nothing listens, and nothing but http(s) is fetched.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
EXTENSIONS_BASE = {  # Scrapy would import those two even so, which is slow
    name: order
    for name, order in default_settings.EXTENSIONS_BASE.items()
    if not name.endswith((".TelnetConsole", ".RemoteControl"))
}
DOWNLOAD_HANDLERS = dict.fromkeys(["file", "data", "s3", "ftp"]) | dict.fromkeys(
    ["http", "https"], "rulecrawler.fetch.handler.Handler"
)
TWISTED_DNS_RESOLVER = "scrapy.resolver.CachingHostnameResolver"  # the default knows no IPv6
REACTOR_THREADPOOL_MAXSIZE = 30

# Robots.txt, retries, redirects, cookies and headers depend on the rule, so fetch/ does them, by Scrapy's settings.
DOWNLOADER_MIDDLEWARES_BASE = {
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590,
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": 750,
    "scrapy.downloadermiddlewares.stats.DownloaderStats": 850,
    "scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware": 900,
}
REQUEST_FINGERPRINTER_CLASS = "rulecrawler.fetch.cache.Fingerprinter"
HTTPCACHE_STORAGE = "rulecrawler.fetch.cache.DiscreetStorage"
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {kind: f"rulecrawler.crawl.exporter.{kind.title()}Exporter" for kind in ("csv", "json", "xml")}
