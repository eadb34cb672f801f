"""Runs the commands of the Dockerfile and of compose.yaml outside a container: python .ci/containerless.py VENV

It installs into VENV, starts the image's command against a throw-away Postgres, and waits for both health checks.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from ruamel.yaml import YAML

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from tests.support.postgres import Postgres, find_programs, free_port  # noqa: E402
from tests.support.product import clean_environment, wait_until  # noqa: E402


def instruction(start):
    return re.search(rf"(?m)^{start}(.*)", (ROOT / "Dockerfile").read_text())[1]


def main(venv):
    services = YAML(typ="safe").load(ROOT / "compose.yaml")["services"]
    site, database = services["rulecrawler"], services["postgres"]
    env = clean_environment() | {"PATH": f"{venv}/bin:{find_programs()}:{os.environ['PATH']}"}
    subprocess.run("pip install --quiet" + instruction("RUN pip install"), shell=True, cwd=ROOT, env=env, check=True)
    with Postgres() as server, tempfile.TemporaryDirectory() as home:
        env["PGPORT"], port = str(server.port), str(free_port())
        user, name = database["environment"]["POSTGRES_USER"], database["environment"]["POSTGRES_DB"]
        create = ["-c", f"CREATE ROLE {user} LOGIN", "-c", f"CREATE DATABASE {name} OWNER {user}"]
        subprocess.run(["psql", "-q", *create, server.url()], env=env, check=True)
        subprocess.run(database["healthcheck"]["test"][1:], env=env, check=True)
        env["DATABASE_URL"] = site["environment"]["DATABASE_URL"].replace("@postgres/", "@127.0.0.1/")
        command = [word.replace("0.0.0.0", "127.0.0.1") for word in json.loads(instruction("CMD "))]
        check = [word.replace("8000", port) for word in site["healthcheck"]["test"][1:]]
        with subprocess.Popen([*command, "--port", port], env=env, cwd=home) as process:
            try:
                wait_until(lambda: subprocess.run(check, env=env, capture_output=True).returncode == 0)
            finally:
                process.terminate()
    print("The image's commands work outside a container.")


if __name__ == "__main__":
    main(sys.argv[1])
