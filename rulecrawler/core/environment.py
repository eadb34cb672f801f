"""The environment variables that the program reads, other than DATABASE_URL."""

import datetime as dt
import math
import os
from ipaddress import IPv4Network, IPv6Network, ip_network

from rulecrawler.core import limits
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.i18n import LANGUAGES
from rulecrawler.core.zones import time_zone


def check() -> None:
    """Reads every variable, so that a mistake shows at the start and not when the value is first needed."""
    default_zone()
    allowed_networks()
    read_seconds()
    language()


def default_zone() -> dt.tzinfo:
    name = os.environ.get("RULECRAWLER_TIMEZONE", "").strip()
    try:
        return time_zone(name) if name else dt.UTC
    except ValueError as error:
        raise RulecrawlerError(f"RULECRAWLER_TIMEZONE: {error}") from None


def title() -> str:
    """The name of the site, its feeds and its alerts."""
    return " ".join(os.environ.get("RULECRAWLER_TITLE", "").split()) or "rulecrawler"


def language() -> str:
    """The language of alerts."""
    name = os.environ.get("RULECRAWLER_LANGUAGE", "").strip().lower() or "en"
    if name not in LANGUAGES:
        raise RulecrawlerError(f"RULECRAWLER_LANGUAGE must be {' or '.join(LANGUAGES)}")
    return name


def allowed_networks() -> list[IPv4Network | IPv6Network]:
    names = os.environ.get("RULECRAWLER_ALLOW_NETWORKS", "").replace(",", " ").split()
    try:
        return [ip_network(name, strict=False) for name in names]
    except ValueError as error:
        raise RulecrawlerError(f"RULECRAWLER_ALLOW_NETWORKS: {error}; write, for instance, 10.0.0.0/8") from None


def read_seconds() -> float:
    try:
        seconds = float(os.environ.get("RULECRAWLER_READ_SECONDS") or limits.READ_SECONDS)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 3600:
        raise RulecrawlerError("RULECRAWLER_READ_SECONDS must be a number of seconds, above 0 and up to 3600")
    return seconds
