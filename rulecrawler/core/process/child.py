"""Starts one of our modules as a child process, talks to it, and stops it."""

import os
import socket
import subprocess
import sys
from multiprocessing.connection import Connection

from rulecrawler.core.resources import HOME


class Child:
    """It has a session of its own, so Ctrl-C reaches the parent alone. It should end when its connection closes."""

    def __init__(self, module: str, stderr: int | None = None) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                command_for(module),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                env=child_environment(),
                start_new_session=True,
            )
        self.connection = Connection(ours.detach())

    def stop(self) -> int:
        """Returns its exit status."""
        self._process.kill()
        self.connection.close()
        return self._process.wait()


def parent_connection() -> Connection:
    """The child's end."""
    return Connection(sys.stdin.fileno())


def command_for(module: str) -> list[str]:
    return [sys.executable, "-P", "-m", module]


def child_environment() -> dict[str, str]:
    env = os.environ | {"MALLOC_ARENA_MAX": "1"}  # each further arena would reserve 64 MB of the address space
    if HOME.is_file():  # Scrapyd runs us from an egg
        env["PYTHONPATH"] = str(HOME)
    return env
