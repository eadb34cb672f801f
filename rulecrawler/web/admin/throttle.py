"""Limits failed logins, by address and by name."""

import threading
import time
from collections.abc import Callable
from ipaddress import ip_network
from typing import NamedTuple

from rulecrawler.core.urls.address_ranges import unwrapped

WINDOW_SECONDS = 15 * 60
# Failures within the window. The limit for a name is high, so that a stranger can't easily lock its owner out.
MOST_OF_BOTH, MOST_OF_AN_ADDRESS, MOST_OF_A_NAME = 5, 20, 100
_IPV6_CUSTOMER_PREFIX = 64

Clock = Callable[[], float]


class _Try(NamedTuple):
    network: str
    name: str
    at: float


class Throttle:
    """A try counts as a failure from its start, so that many at once gain nothing."""

    def __init__(self, clock: Clock = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._tries: list[_Try] = []

    def admits(self, address: str, name: str) -> bool:
        new = _Try(_network(address), name, self._clock())
        with self._lock:
            self._tries = [old for old in self._tries if old.at > new.at - WINDOW_SECONDS]
            from_there = [old.name for old in self._tries if old.network == new.network]
            is_admitted = (
                from_there.count(name) < MOST_OF_BOTH
                and len(from_there) < MOST_OF_AN_ADDRESS
                and sum(old.name == name for old in self._tries) < MOST_OF_A_NAME
            )
            if is_admitted:
                self._tries.append(new)
        return is_admitted

    def forgive(self, address: str, name: str) -> None:
        with self._lock:
            self._tries = [old for old in self._tries if (old.network, old.name) != (_network(address), name)]


def _network(address: str) -> str:
    """One customer has a whole network of IPv6 addresses."""
    try:
        ip = unwrapped(address)
    except ValueError:
        return ""
    return str(ip_network((ip, _IPV6_CUSTOMER_PREFIX), strict=False) if ip.version == 6 else ip)
