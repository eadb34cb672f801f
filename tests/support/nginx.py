"""A real nginx on loopback, in front of a running website."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.product import wait_until

_CONFIGURATION = """daemon off; master_process off; pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server {{ listen 127.0.0.1:{port}; {location} }}
}}"""


@contextmanager
def running_nginx(folder, location):
    """Gives its origin. `location` is a block as the manual has it."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        missing = "nginx is not installed (Debian: apt-get install nginx), so no proxy is tested"
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(missing)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "nginx.conf").write_text(_CONFIGURATION.format(port=port, location=location))
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as server:
        try:
            wait_until(lambda: (folder / "nginx.pid").exists() or server.poll() is not None)
            assert server.poll() is None
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
