"""The ordinary crawl, which ends when its worker dies: `python -m rulecrawler.cluster.tethered SECONDS OPTION...`."""

import os
import signal
import sys
import threading

from rulecrawler.cluster import GRACE
from rulecrawler.commands import run_crawl


def _watch_worker() -> None:
    os.read(0, 1)  # the worker writes nothing, so this returns when the worker is gone
    signal.alarm(GRACE)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    signal.alarm(int(sys.argv[1]))  # unhandled, it ends even a crawl that hangs along with its worker
    threading.Thread(target=_watch_worker, daemon=True).start()
    run_crawl(sys.argv[2:])
