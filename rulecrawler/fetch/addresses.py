"""Which addresses a page may send us to."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from rulecrawler.core.errors import RunFailure, Status

Networks = Sequence[IPv4Network | IPv6Network]

_HOLD_IPV4 = (IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96"))  # mapped, NAT64


def is_permitted(address: str, allowed: Networks) -> bool:
    """Whether it is public, or in one of the allowed networks."""
    ip = ip_address(address.partition("%")[0])
    if isinstance(ip, IPv6Address):
        ip = IPv4Address(ip.packed[-4:]) if any(ip in network for network in _HOLD_IPV4) else ip.sixtofour or ip
    special = ip.is_multicast or ip.is_reserved or (isinstance(ip, IPv6Address) and ip.is_site_local)
    return (ip.is_global and not special) or any(ip in network for network in allowed)


def check_by_name(host: str, allowed: Networks) -> None:
    """All that can be known behind a proxy, which resolves names itself."""
    name = host.strip("[]").rstrip(".")
    try:
        if not is_permitted("127.0.0.1" if name.rpartition(".")[2] == "localhost" else name, allowed):
            raise refusal(host)
    except ValueError:
        pass  # a name, not an address


def refusal(host: str) -> RunFailure:
    return RunFailure(
        Status.BLOCKED,
        f"the page leads to {host}, which is not a public address; to allow it, set RULECRAWLER_ALLOW_NETWORKS",
    )
