"""The ordinary crawl, which ends when its parent dies: `python -m rulecrawler.commands.tethered SECONDS OPTION...`."""

import os
import signal
import sys
import threading

from rulecrawler.commands import run_crawl
from rulecrawler.core.process.child import command_for

GRACE = 10  # seconds that a crawl gets to store what has finished, once it is told to stop


def crawl_command(most_seconds: int, *options: str) -> list[str]:
    """Start it with a pipe as its standard input, and keep that open."""
    return [*command_for("rulecrawler.commands.tethered"), str(most_seconds), *options]


def _watch_parent() -> None:
    os.read(0, 1)  # the parent writes nothing, so this returns when the parent is gone
    signal.alarm(GRACE)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    signal.alarm(int(sys.argv[1]))  # unhandled, it ends even a crawl that hangs along with its parent
    threading.Thread(target=_watch_parent, daemon=True).start()
    run_crawl(sys.argv[2:])
