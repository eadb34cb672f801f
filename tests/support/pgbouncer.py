"""A throw-away PgBouncer in session mode, in front of the tests' Postgres."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

from tests.support.postgres import free_port
from tests.support.product import wait_until

PROGRAM = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
_SETTINGS = """[databases]
* = host=127.0.0.1 port={server_port} user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = session
"""


@contextmanager
def pgbouncer(postgres):
    """Gives its port."""
    port, settings = free_port(), postgres.folder / "pgbouncer.ini"
    settings.write_text(_SETTINGS.format(server_port=postgres.port, port=port))
    with subprocess.Popen([PROGRAM, "-q", settings], user=postgres.user, cwd=postgres.folder) as process:
        try:
            wait_until(lambda: _is_listening(port))
            yield port
        finally:
            process.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
