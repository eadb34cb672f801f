"""Which addresses a rule may name, and which a page may send us to."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple, TypeVar

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.urls.address_ranges import is_forbidden, is_permitted

T = TypeVar("T")

_CONNECT_SECONDS = 10  # for each address of a host
_ADVICE = "to allow it, set RULECRAWLER_ALLOW_NETWORKS"


class AddressPolicy(NamedTuple):
    """The terms on which one origin may be reached."""

    is_named: bool  # by the rule, which is trusted, and not by a page

    def check_name(self, host: str) -> None:
        """Checks all that can be known behind a proxy, which resolves names itself. Raises RunFailure."""
        name = host.rstrip(".")
        with suppress(ValueError):  # a name, not an address
            self._checked(host, ["127.0.0.1" if name.rpartition(".")[2] == "localhost" else name])

    async def connect(
        self, host: str, port: int, connect: Callable[[str, int], Awaitable[T]], patience: float = _CONNECT_SECONDS
    ) -> T:
        """Resolves the name once, and tries the very addresses that were checked. Raises as `resolve` does.

        `patience` is the seconds for the last address of a host that the rule names.
        """
        *others, last = await self.resolve(host, port)
        for address in others:
            with suppress(OSError):
                return await asyncio.wait_for(connect(address, port), _CONNECT_SECONDS)
        async with asyncio.timeout((self.is_named and patience) or _CONNECT_SECONDS):
            return await connect(last, port)

    async def resolve(self, host: str, port: int) -> list[str]:
        """The host's addresses that may be connected to, IPv4 first. Raises RunFailure if none may, and OSError."""
        name = host.strip("[]")
        with suppress(ValueError):
            return self._checked(host, [str(ip_address(name))])
        try:
            found = await asyncio.get_running_loop().getaddrinfo(name, port, type=socket.SOCK_STREAM)
        except UnicodeError:
            raise socket.gaierror(host) from None
        addresses = dict.fromkeys(str(entry[4][0]) for entry in found)
        return self._checked(host, sorted(addresses, key=lambda address: ":" in address))

    def _checked(self, host: str, addresses: list[str]) -> list[str]:
        if not (addresses := [address for address in addresses if not is_forbidden(address)]):
            raise RunFailure(Status.BLOCKED, f"{host} is a link-local address, where clouds keep their keys; {_ADVICE}")
        if not (addresses := [address for address in addresses if self.is_named or is_permitted(address)]):
            raise RunFailure(Status.BLOCKED, f"the page leads to {host}, which is not a public address; {_ADVICE}")
        return addresses
