"""Runs the website on waitress."""

import gc
import logging
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer, create_server

from rulecrawler.core.errors import RulecrawlerError

MOST_CONNECTIONS = 500  # well within the 1,024 files that a process may usually open
_THREADS = 8
_READER_BODY_BYTES = 1024  # readers send none


class _Connection(HTTPChannel):
    """When the server is full, a new connection ends the one that has been silent for longest."""

    def __init__(self, server: BaseWSGIServer, *args: Any, **options: Any) -> None:
        if len(server.active_channels) >= MOST_CONNECTIONS:
            idle = [other for other in list(server.active_channels.values()) if not other.requests]
            if idle:
                min(idle, key=lambda other: other.last_activity).handle_close()
        super().__init__(server, *args, **options)


@contextmanager
def listening(app: Flask, host: str, port: int) -> Iterator[tuple[str, Callable[[], None]]]:
    """The site's address, and a function that serves until SIGINT or SIGTERM."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a request that waits its turn is no news
    sockets: dict[int, Any] = {}
    try:
        server = create_server(
            app,
            sockets,
            host=host,
            port=port,
            threads=_THREADS,
            ident="rulecrawler",
            connection_limit=3 * MOST_CONNECTIONS,  # a name such as localhost may have two listeners
            asyncore_use_poll=True,
            max_request_body_size=app.config["MAX_CONTENT_LENGTH"] or _READER_BODY_BYTES,
            clear_untrusted_proxy_headers=False,  # see `proxies`
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "no such address"
        raise RulecrawlerError(f"can't listen on {host}, port {port}: {cause}; see --host and --port") from None
    listeners = [one for one in sockets.values() if isinstance(one, BaseWSGIServer)]
    for listener in listeners:
        listener.channel_class = _Connection
    gc.freeze()  # else each full collection walks through all that was imported, in the middle of a request
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    name = f"[{host}]" if ":" in host else host
    try:
        yield f"http://{name}:{listeners[0].effective_port}/", server.run
    finally:
        server.close()
