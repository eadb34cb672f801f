"""Targets as people type them, and mail and webhooks over real TLS."""

import json
import os
import ssl
from contextlib import closing

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from rulecrawler.notify.services import Service
from rulecrawler.notify.targets import FIELDS, recipient_of, target_from
from tests.support.hooks import Mailbox

PASSWORD = "p#a/s?s@word"
pytestmark = pytest.mark.filterwarnings("ignore:Requiring AUTH while not requiring TLS")


def context_for(authority):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return context


@pytest.fixture
def trusted(lite, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    lite.env |= dict.fromkeys(("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"), str(tmp_path / "ca.pem"))
    return context_for(authority)


def check_login(_server, _session, _envelope, _mechanism, login):
    return AuthResult(success=login.password == PASSWORD.encode(), handled=False)


def mail_target(mailbox, password=PASSWORD):
    fields = {"to": "desk@example.org", "server": "127.0.0.1", "port": str(mailbox.port), "user": "me@example.org"}
    return target_from("mail", "", dict.fromkeys(FIELDS, "") | fields | {"password": password})


def tried(lite, target, status=0):
    done = lite.run("notify", "--test", lite.insert("subscriptions", target=target), status=status)
    assert PASSWORD not in done.stdout + done.stderr
    return done.stdout + done.stderr


def test_mail_goes_over_starttls_and_a_wrong_password_is_named(lite, trusted):
    with closing(Mailbox(tls_context=trusted, require_starttls=True, authenticator=check_login)) as mailbox:
        tried(lite, mail_target(mailbox))
        tried(lite, f"mailtos://me:{PASSWORD}@127.0.0.1:{mailbox.port}?from=me@example.org&to=ann@example.org")
        assert [recipients for recipients, _ in mailbox] == [["desk@example.org"], ["ann@example.org"]]
        assert "refuses the user or the password" in tried(lite, mail_target(mailbox, "wrong-one"), 3)
        assert recipient_of(mail_target(mailbox)) == "desk@example.org"


def test_an_untrusted_certificate_and_a_server_without_starttls_are_named(lite, trusted):
    with closing(Mailbox(tls_context=context_for(trustme.CA()))) as stranger, closing(Mailbox()) as plain:
        assert "certificate is not trusted" in tried(lite, mail_target(stranger), 3)
        assert "offers no STARTTLS" in tried(lite, mail_target(plain), 3)
        assert stranger == plain == []


def test_port_465_speaks_tls_from_the_start(lite, trusted):
    """Only root may listen on that port. For others, the option that it implies stands in."""
    port, option = (465, "") if os.geteuid() == 0 else (None, "&mode=ssl")
    assert Service("mailtos://me:word@127.0.0.1:465?from=me@example.org")._plugin.secure_mode == "ssl"
    with closing(Mailbox(port, ssl_context=trusted, auth_require_tls=False, authenticator=check_login)) as mailbox:
        tried(lite, mail_target(mailbox) + option)
        assert [recipients for recipients, _ in mailbox] == [["desk@example.org"]]


def test_a_web_address_is_a_webhook_with_its_own_query(lite, new_site, trusted):
    site, stranger = new_site("127.0.0.1", trusted), new_site("127.0.0.1", context_for(trustme.CA()))
    site["/hook?key=a1"] = "{}"
    tried(lite, site.url("/hook?key=a1"))
    tried(lite, stranger.url("/hook"), 3)
    assert ([json.loads(request.body)["version"] for request in site.log], stranger.log) == (["1.0"], [])


def test_feishus_own_address_is_a_target(lite, site):
    site["/open-apis/bot/v2/hook/abc-123"] = '{"code": 0}'
    tried(lite, site.url("/open-apis/bot/v2/hook/abc-123"))
    assert json.loads(site.log[0].body)["msg_type"] == "text"


def test_a_bare_mail_address_is_told_what_it_lacks(lite):
    assert "needs a server" in lite.run("subscribe", "desk@example.org", status=1).stderr
