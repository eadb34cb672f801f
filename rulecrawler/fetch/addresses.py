"""Which addresses a page may send us to."""

import asyncio
import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from typing import NamedTuple

from rulecrawler.core.environment import allowed_networks
from rulecrawler.core.errors import RunFailure, Status

REFUSE_LINK_LOCAL = "REFUSE_LINK_LOCAL"  # a Scrapy setting: not even a rule may name such an address

Networks = Sequence[IPv4Network | IPv6Network]

_HOLD_IPV4 = (IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96"))  # mapped, NAT64
_OTHER_METADATA = (IPv4Address("100.100.100.200"), IPv6Address("fd00:ec2::254"))  # Alibaba's, and Amazon's by IPv6


class AddressPolicy(NamedTuple):
    """The terms on which one host may be reached."""

    is_named: bool  # by the rule, which is trusted, and not by a page
    refuses_link_local: bool = False

    @property
    def allows_all(self) -> bool:
        return self.is_named and not self.refuses_link_local

    def check_name(self, host: str) -> None:
        """All that can be known behind a proxy, which resolves names itself. Raises RunFailure."""
        if self.refuses_link_local and is_link_local(host.strip("[]")):
            raise _link_local_refusal(host)
        if not self.is_named:
            check_by_name(host, allowed_networks())

    async def resolve(self, host: str, port: int) -> list[str]:
        """The host's addresses that may be connected to. Raises RunFailure if there is none, and OSError."""
        try:
            found = await asyncio.get_running_loop().getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        except UnicodeError:
            raise socket.gaierror(host) from None
        addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
        addresses = [address for address in addresses if not (self.refuses_link_local and is_link_local(address))]
        if not addresses:
            raise _link_local_refusal(host)
        addresses = [address for address in addresses if self.is_named or is_permitted(address, allowed_networks())]
        if not addresses:
            raise _refusal(host)
        return addresses


def is_permitted(address: str, allowed: Networks) -> bool:
    """Whether it is public, or in one of the allowed networks."""
    ip = _unwrapped(address)
    is_special = ip.is_multicast or ip.is_reserved or (isinstance(ip, IPv6Address) and ip.is_site_local)
    return (ip.is_global and not is_special) or any(ip in network for network in allowed)


def is_link_local(address: str) -> bool:
    """Whether it is link-local, or another address at which a cloud hands out a machine's keys. A name is not."""
    try:
        ip = _unwrapped(address)
    except ValueError:
        return False
    return ip.is_link_local or ip in _OTHER_METADATA


def check_by_name(host: str, allowed: Networks) -> None:
    """Raises RunFailure for `localhost`, and for a literal address that is not permitted."""
    name = host.strip("[]").rstrip(".")
    try:
        if not is_permitted("127.0.0.1" if name.rpartition(".")[2] == "localhost" else name, allowed):
            raise _refusal(host)
    except ValueError:
        pass  # a name, not an address


def _unwrapped(address: str) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 address stands for, if it does. Raises ValueError."""
    ip = ip_address(address.partition("%")[0])
    if isinstance(ip, IPv4Address):
        return ip
    if any(ip in network for network in _HOLD_IPV4):
        return IPv4Address(ip.packed[-4:])
    return ip.sixtofour or ip


def _refusal(host: str) -> RunFailure:
    advice = "to allow it, set RULECRAWLER_ALLOW_NETWORKS"
    return RunFailure(Status.BLOCKED, f"the page leads to {host}, which is not a public address; {advice}")


def _link_local_refusal(host: str) -> RunFailure:
    return RunFailure(Status.BLOCKED, f"{host} is a link-local address, which is refused here ({REFUSE_LINK_LOCAL})")
