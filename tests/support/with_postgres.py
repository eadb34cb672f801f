"""Run a command with `{postgres}` in it replaced by the URL of a throw-away server."""

import subprocess
import sys

from tests.support.postgres import Postgres

if __name__ == "__main__":
    with Postgres(durable=True) as server:
        status = subprocess.run([word.replace("{postgres}", server.url()) for word in sys.argv[1:]]).returncode
    sys.exit(status)
