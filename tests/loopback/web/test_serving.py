"""`serve` as a server: connections, names, proxies, its own crawls, and `user`."""

import json
import socket
import threading
from contextlib import ExitStack
from ipaddress import ip_network
from urllib.parse import urlsplit

import pytest

from rulecrawler.actions.users import authenticate
from rulecrawler.store.db.migrate import open_database
from rulecrawler.web import create_app
from rulecrawler.web.server import MOST_CONNECTIONS
from tests.support.product import wait_until
from tests.support.web import board
from tests.support.website import Website

PASSWORD = "correct horse battery staple"


def test_idle_connections_keep_no_reader_out(lite):
    web = Website(lite)
    address = urlsplit(web.origin)
    with ExitStack() as stack:
        idle = []
        for _ in range(MOST_CONNECTIONS + 20):
            idle.append(stack.enter_context(socket.create_connection((address.hostname, address.port), 30)))
            idle[-1].sendall(b"GET / HTTP/1.1\r\n")
        assert web.ask("/").status == 200
        assert idle[0].recv(1) == b""
        idle[-1].sendall(b"Host: site.test\r\n\r\n")
        assert idle[-1].recv(12) == b"HTTP/1.1 200"
    assert web.printed().strip().endswith("lite.db")


@pytest.mark.parametrize(
    ("peer", "headers", "home"),
    [
        ("127.0.0.1", {"Host": "notice_board:8000"}, "http://notice_board:8000/"),
        ("127.0.0.1", {"Host": "notice_board:80"}, "http://notice_board/"),
        ("::1", {"X-Forwarded-Host": "a_b.test", "X-Forwarded-Prefix": "/x"}, "http://a_b.test/x/"),
        ("10.1.2.3", {"X-Forwarded-Host": "news.test", "X-Forwarded-Proto": "https"}, "https://news.test/"),
        ("10.2.2.3", {"X-Forwarded-Host": "news.test", "X-Forwarded-Proto": "https"}, "http://localhost/"),
        ("192.0.2.7", {"X-Forwarded-Prefix": "//other.test", "X-Forwarded-For": "127.0.0.1"}, "http://localhost/"),
    ],
)
def test_links_follow_the_host_and_only_trusted_proxies(lite, peer, headers, home):
    with open_database(lite.url) as database:
        client = create_app(database, [ip_network("10.1.0.0/16")]).test_client()
        with client.get("/feed.json", headers=headers, environ_base={"REMOTE_ADDR": peer}) as answer:
            assert json.loads(answer.data)["home_page_url"] == home


@pytest.mark.parametrize("options", [("--trusted-proxy", "nginx"), ("--crawl-every", "0"), ("--crawl-every", "nan")])
def test_a_wrong_option_is_named(lite, options):
    assert options[0] in lite.run("serve", *options, status=2).stderr


def test_serve_crawls_again_and_again_and_takes_its_crawl_along_when_it_dies(lite, site):
    dropped = threading.Event()

    def hang(request):
        request.handler.rfile.read(1)
        dropped.set()

    answers = iter([board(1), board(2, 1)])
    site["/list"] = lambda request: next(answers, None) or hang(request)
    lite.add_rule(site.url())
    web = Website(lite, "serve", "--port", 0, "--crawl-every", 0.001, "-s", "DOWNLOAD_DELAY=0")
    wait_until(lambda: len(site.asked("/list")) == 3)
    assert lite.titles() == ["Notice 1", "Notice 2"]
    web.process.kill()
    assert dropped.wait(25)


def test_users_are_added_listed_and_removed(app):
    app.run("user", "add", "李明", "--password-stdin", stdin=f"\ufeff{PASSWORD}\r\n")
    assert [user["name"] for user in json.loads(app.run("user", "list", "--json").stdout)] == ["李明"]
    assert app.column("SELECT password_hash FROM console_users")[0].startswith("scrypt:")
    assert "--replace" in app.run("user", "add", "李明", "--password-stdin", stdin="another one", status=1).stderr
    with open_database(app.url) as database:
        assert authenticate(database, "李明", PASSWORD)
        app.run("user", "add", "李明", "--password-stdin", "--replace", stdin="another one")
        assert authenticate(database, "李明", "another one")
        assert not authenticate(database, "李明", PASSWORD)
        assert not authenticate(database, "nul\0", PASSWORD)
    app.run("user", "remove", "李明")
    assert "no user '李明'" in app.run("user", "remove", "李明", status=1).stderr


def test_a_user_needs_a_name_and_a_real_password(lite):
    assert "--password-stdin" in lite.run("user", "add", "alex", status=1).stderr
    assert "8 to" in lite.run("user", "add", "alex", "--password-stdin", stdin="short\n", status=1).stderr
    assert "name" in lite.run("user", "add", " ", "--password-stdin", stdin=PASSWORD, status=1).stderr
    assert "no users" in lite.run("user", "list").stdout
