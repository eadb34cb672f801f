"""Under which address the site was asked for, and by whom. Forwarded headers count only from a trusted proxy."""

import re
from collections.abc import Iterable, Sequence
from ipaddress import IPv4Network, IPv6Network
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, abort, request
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.sansio.utils import get_host

from rulecrawler.core.urls.address_ranges import unwrapped

Networks = Sequence[IPv4Network | IPv6Network]

_PREFIX = re.compile(r"(?:/[^/\\\s]+)*/?")


def install(app: Flask, trusted: Networks) -> None:
    direct = app.wsgi_app
    forwarded = ProxyFix(direct, x_for=1, x_proto=1, x_host=1, x_port=1, x_prefix=1)

    def choose(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        application = forwarded if is_trusted(environ.get("REMOTE_ADDR", ""), trusted) else direct
        return application(environ, start_response)

    app.wsgi_app = choose  # type: ignore[method-assign]
    app.before_request(_check_address)


def is_trusted(peer: str, trusted: Networks) -> bool:
    """Whether the peer is this machine, or in one of the networks."""
    try:
        address = unwrapped(peer)
    except ValueError:
        return False
    return address.is_loopback or any(address in network for network in trusted)


def _check_address() -> None:
    """Its parts go into links, which must stay links to this site."""
    if not _PREFIX.fullmatch(request.environ.get("SCRIPT_NAME", "")):
        request.root_path = ""
        abort(400, "X-Forwarded-Prefix")
    if request.scheme not in ("http", "https"):
        abort(400, "X-Forwarded-Proto")
    request.host = request.host or _host_with_underscores()
    if not request.host:
        abort(400, "Host")


def _host_with_underscores() -> str:
    """Werkzeug refuses them, but containers and proxies' upstreams have such names."""
    given = request.headers.get("Host", "")
    checked = get_host(request.scheme, given.replace("_", "-"))
    return given[: len(checked)]  # the check drops a default port
