"""Real HTTP servers on loopback, each a host of its own, that answer as a test tells them to."""

import select
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    method: str
    path: str
    headers: dict  # names in lower case
    body: bytes
    started: float
    handler: BaseHTTPRequestHandler
    ended: float = 0


def board(*numbers, more=""):
    """A list page for `item_selector = 'li'`."""
    rows = "".join(f'<li><a href="/item/{n}">Notice {n}</a> <i>2024-03-{n % 28 + 1:02}</i></li>' for n in numbers)
    return f"<html><body><ul>{rows}</ul>{more}</body></html>"


def redirect(url, status=302, **headers):
    return Reply(status=status, headers={"Location": url, **headers})


def tunnel_to(site):
    """A proxy's answer to CONNECT."""

    def answer(request):
        with socket.create_connection(site.server_address) as far, suppress(OSError):
            request.handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other_end = {far: request.handler.connection, request.handler.connection: far}
            while True:
                source = select.select(list(other_end), [], [])[0][0]
                if not (data := source.recv(65_536)):
                    return
                other_end[source].sendall(data)

    return answer


class Site(ThreadingHTTPServer):
    """`site[path] = answer`: text, bytes, a Reply, or a function from the Request to one of these.

    A function that returns None has used `request.handler` itself, and the connection is closed.
    """

    request_queue_size = 128

    def __init__(self, address, tls=None):
        super().__init__((address, 0), _Handler)
        self.host, self.pages, self.log = address, {}, []
        self.origin = f"{'https' if tls else 'http'}://{address}:{self.server_address[1]}"
        self.closing = threading.Event()  # for answers that hang
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def server_bind(self):
        TCPServer.server_bind(self)  # HTTPServer's would ask DNS for the address's name

    def __setitem__(self, path, answer):
        self.pages[path] = answer

    def url(self, path="/list"):
        return self.origin + path

    def asked(self, path=None):
        """The requests for one path, or else for all but robots.txt."""
        return [r for r in self.log if (r.path == path if path else r.path != "/robots.txt")]

    def paths(self):
        """What was asked for since the last call."""
        paths, self.log = [r.path for r in self.asked()], []
        return paths

    def handle_error(self, *_):
        pass  # clients are killed on purpose

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, body, time.monotonic(), self)
        self.server.log.append(request)
        answer = self.server.pages.get(self.path, Reply(status=404))
        answer = answer(request) if callable(answer) else answer
        request.ended = time.monotonic()
        if answer is None:
            self.close_connection = True
            return
        reply = answer if isinstance(answer, Reply) else Reply(answer)
        is_text = isinstance(reply.body, str)
        data = reply.body.encode() if is_text else reply.body
        defaults = {"Content-Type": "text/html; charset=utf-8" if is_text else "text/html", "Content-Length": len(data)}
        self.send_response(reply.status)
        for name, value in (defaults | reply.headers).items():
            self.send_header(name, value)
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(data)

    do_POST = do_CONNECT = do_GET

    def log_message(self, *_):
        pass
