"""Certificates, old servers, and proxies for https. Every address here is on loopback."""

import datetime as dt
import ssl
from base64 import encodebytes

import certifi
import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from OpenSSL import SSL

from rulecrawler.fetch.transport.tls import trusted_roots
from tests.support.web import Reply, board, redirect, tunnel_to


def without_names(authority, common_name):
    """The authority's own key serves the server too."""
    key_pem, now = authority.private_key_pem.bytes(), dt.datetime.now(dt.UTC)
    key = serialization.load_pem_private_key(key_pem, None)
    issuer = x509.load_pem_x509_certificate(authority.cert_pem.bytes()).subject
    subject, day = x509.Name.from_rfc4514_string(f"CN={common_name}"), dt.timedelta(days=1)
    builder = x509.CertificateBuilder(issuer, subject, key.public_key(), 1, now - day, now + day)
    return trustme.LeafCert(key_pem, builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM), [])


def weak_dh_parameters():
    """In PEM: a prime of 1,279 bits, and the generator 3."""
    numbers = b"\x02\x81\xa0" + (2**1279 - 1).to_bytes(160) + b"\x02\x01\x03"
    der = b"\x30\x81" + bytes([len(numbers)]) + numbers
    return b"-----BEGIN DH PARAMETERS-----\n%b-----END DH PARAMETERS-----\n" % encodebytes(der)


@pytest.fixture
def tls_site(new_site, lite, tmp_path):
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
    lite.env["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")

    def make(address, name=None, authority=trusted, context=None):
        """With an empty name, the certificate has the address as its common name, and no subjectAltName."""
        context = context or ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        if name == "":
            without_names(authority, address).configure_cert(context)
        else:
            authority.issue_cert(name or address, key_type=trustme.KeyType.RSA).configure_cert(context)
        site = new_site(address, context)
        site["/list"] = board(1)
        return site

    return make


def test_tls_is_verified_rule_by_rule(lite, tls_site):
    good, misnamed = tls_site("127.0.2.1"), tls_site("127.0.2.2", "other.test")
    untrusted = tls_site("127.0.2.3", authority=trustme.CA())
    lax = [lite.add_rule(site.url(), verify_tls=False) for site in (misnamed, untrusted)]
    strict = [lite.add_rule(site.url()) for site in (misnamed, untrusted)]
    verified = lite.add_rule(good.url())
    lite.crawl(status=3)
    assert [lite.last_run(rule)[0] for rule in (verified, *lax)] == ["ok"] * 3
    assert all("TLS" in lite.last_run(rule)[1] and "verify_tls" in lite.last_run(rule)[1] for rule in strict)


def test_a_redirect_to_another_host_is_verified_too(lite, site, tls_site):
    site["/good"] = redirect(tls_site("127.0.2.1").url())
    site["/bad"] = redirect(tls_site("127.0.2.2", "other.test").url())
    good, bad = lite.add_rule(site.url("/good")), lite.add_rule(site.url("/bad"))
    lite.env["RULECRAWLER_ALLOW_NETWORKS"] = "127.0.2.0/24"
    lite.crawl(status=3)
    assert (lite.last_run(good)[0], "TLS" in lite.last_run(bad)[1]) == ("ok", True)


def test_a_certificate_that_names_no_host_fails_its_rule_quietly(lite, tls_site):
    site = tls_site("127.0.2.1", name="")
    strict, lax = lite.add_rule(site.url()), lite.add_rule(site.url(), verify_tls=False)
    assert lite.crawl(status=3).stderr == ""
    assert ("no subjectAltName" in lite.last_run(strict)[1], lite.statuses(lax)) == (True, ["ok"])


def test_a_server_that_prefers_a_weak_dh_key_is_read_if_it_offers_better(lite, site, tmp_path):
    (tmp_path / "dh.pem").write_bytes(weak_dh_parameters())
    certificate = trustme.CA().issue_cert("old.test", key_type=trustme.KeyType.RSA)

    def old_server(ciphers):
        """At the end of a proxy's tunnel, by pyOpenSSL: some builds of Python's `ssl` have no such cipher."""
        context = SSL.Context(SSL.TLS_SERVER_METHOD)
        context.set_max_proto_version(SSL.TLS1_2_VERSION)
        context.set_options(SSL.OP_CIPHER_SERVER_PREFERENCE)
        context.set_cipher_list(ciphers + b":@SECLEVEL=0")
        context.load_tmp_dh(tmp_path / "dh.pem")
        certificate.configure_cert(context)

        def answer(request):
            request.handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            connection = SSL.Connection(context, request.handler.connection)
            connection.set_accept_state()
            connection.recv(65_536)
            connection.sendall(f"HTTP/1.0 200 OK\r\n\r\n{board(1)}".encode())
            connection.shutdown()

        return answer

    site["both.test:443"], site["weak.test:443"] = old_server(b"kDHE:kECDHE"), old_server(b"kDHE")
    rules = [lite.add_rule(f"https://{name}.test/", proxy=site.origin, verify_tls=False) for name in ("both", "weak")]
    lite.crawl("-s", "ROBOTSTXT_OBEY=False", status=3)
    assert [lite.last_run(rule)[0] for rule in rules] == ["ok", "fetch_failed"]
    assert len(site.asked("both.test:443")) == 1


def test_certifi_stands_in_where_there_are_no_roots(monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    assert trusted_roots.__wrapped__() == (certifi.where(), None)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_of_either_scheme_serves_sites_of_either(lite, site, tls_site, scheme):
    proxy, target = site if scheme == "http" else tls_site("127.0.2.2"), tls_site("127.0.2.1", "board.test")
    proxy["board.test:443"] = proxy["misnamed.test:443"] = tunnel_to(target)
    proxy["http://plain.test/list"], proxy["closed.test:443"] = board(2), Reply(status=407)
    urls = "https://board.test", "http://plain.test", "https://misnamed.test", "https://closed.test"
    rules = [lite.add_rule(f"{url}/list", proxy=proxy.origin.replace("//", "//ann:pw@")) for url in urls]
    lite.crawl(status=3)
    assert lite.titles() == ["Notice 1", "Notice 2"]
    assert "the certificate is for another name" in lite.last_run(rules[2])[1]
    assert "the proxy refused the connection: HTTP/1.1 407" in lite.last_run(rules[3])[1]
    assert {request.headers["proxy-authorization"] for request in proxy.log} == {"Basic YW5uOnB3"}
    assert [request for request in target.log if "proxy-authorization" in request.headers] == []
