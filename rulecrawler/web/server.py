"""Runs the website on waitress."""

import gc
import logging
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from waitress.server import create_server

from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.store.database import Database
from rulecrawler.web import create_app


@contextmanager
def listening(database: Database, host: str, port: int) -> Iterator[tuple[str, Callable[[], None]]]:
    """The site's address, and a function that serves until SIGINT or SIGTERM."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a request that waits its turn is no news
    app = create_app(database)
    try:
        server = create_server(
            app,
            host=host,
            port=port,
            threads=8,
            ident="rulecrawler",
            max_request_body_size=1024,
            clear_untrusted_proxy_headers=False,  # they shape only the links in their own request's answer
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "no such address"
        raise RulecrawlerError(f"can't listen on {host}, port {port}: {cause}; see --host and --port") from None
    gc.freeze()  # else each full collection walks through all that was imported, in the middle of a request
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    port = server.effective_listen[0][1] if hasattr(server, "effective_listen") else server.effective_port
    try:
        yield f"http://{f'[{host}]' if ':' in host else host}:{port}/", server.run
    finally:
        server.close()
