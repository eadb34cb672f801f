import pytest

from rulecrawler.core.errors import RunFailure
from rulecrawler.core.urls.address_ranges import is_forbidden, is_permitted
from rulecrawler.fetch.transport.address_policy import AddressPolicy


@pytest.mark.parametrize(
    "address",
    """127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255 198.18.0.1
    ::1 :: fe80::1%eth0 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::""".split(),
)
def test_not_public(address):
    assert not is_permitted(address)


@pytest.mark.parametrize(
    "address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]
)
def test_public(address):
    assert is_permitted(address)


def test_allowed_networks(monkeypatch):
    monkeypatch.setenv("RULECRAWLER_ALLOW_NETWORKS", "10.1.0.0/16, fd00::/8, 169.254.7.0/24")
    assert (is_forbidden("169.254.7.1"), is_forbidden("169.254.8.1")) == (False, True)
    permitted = [is_permitted(address) for address in ("10.1.2.3", "::ffff:10.1.2.3", "fd00::1", "10.2.0.1")]
    assert permitted == [True, True, True, False]


@pytest.mark.parametrize("host", ["localhost", "a.localhost.", "[::1]", "10.0.0.1"])
def test_behind_a_proxy_only_the_name_can_be_judged(host):
    AddressPolicy(is_named=False).check_name("example.org")
    with pytest.raises(RunFailure, match="not a public address"):
        AddressPolicy(is_named=False).check_name(host)


def test_what_counts_as_link_local():
    such = "169.254.0.7", "::ffff:169.254.0.7", "64:ff9b::a9fe:7", "fe80::1%eth0", "100.100.100.200", "fd00:ec2::254"
    others = "10.0.0.1", "127.0.0.1", "example.org"
    assert [address for address in such + others if is_forbidden(address)] == list(such)
