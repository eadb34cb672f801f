"""Which IP addresses are public, and which nothing may connect to."""

from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from rulecrawler.core.environment import allowed_networks

_HOLD_IPV4 = (IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96"))  # mapped, NAT64
_OTHER_METADATA = (IPv4Address("100.100.100.200"), IPv6Address("fd00:ec2::254"))  # Alibaba's, and Amazon's by IPv6


def is_permitted(address: str) -> bool:
    """Whether it is public, or in RULECRAWLER_ALLOW_NETWORKS. Raises ValueError for a name."""
    ip = unwrapped(address)
    is_special = ip.is_multicast or ip.is_reserved or (isinstance(ip, IPv6Address) and ip.is_site_local)
    return (ip.is_global and not is_special) or _is_listed(ip)


def is_forbidden(address: str) -> bool:
    """Whether it is link-local or another address at which a cloud hands out a machine's keys, and not allowed."""
    try:
        ip = unwrapped(address)
    except ValueError:
        return False  # a name
    return (ip.is_link_local or ip in _OTHER_METADATA) and not _is_listed(ip)


def _is_listed(ip: IPv4Address | IPv6Address) -> bool:
    return any(ip in network for network in allowed_networks())


def unwrapped(address: str) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 address stands for, if it does. Raises ValueError."""
    ip = ip_address(address.strip("[]").partition("%")[0])
    if isinstance(ip, IPv4Address):
        return ip
    if any(ip in network for network in _HOLD_IPV4):
        return IPv4Address(ip.packed[-4:])
    return ip.sixtofour or ip
