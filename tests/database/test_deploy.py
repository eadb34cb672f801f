"""The units in deploy/. `.ci/containerless.py` sees to the Dockerfile and compose.yaml."""

import os
import re
import shutil
import subprocess

import pytest

from tests.support.product import PROGRAMS, ROOT

UNITS = sorted((ROOT / "deploy").iterdir())


def test_systemd_accepts_the_units(tmp_path):
    if not shutil.which("systemd-analyze"):
        (pytest.fail if os.environ.get("REQUIRE_POSTGRES") else pytest.skip)("systemd is not installed")
    for unit in UNITS:
        (tmp_path / unit.name).write_text(unit.read_text().replace("/opt/rulecrawler/.venv/bin", str(PROGRAMS)))
    done = subprocess.run(["systemd-analyze", "verify", *tmp_path.iterdir()], capture_output=True, text=True)
    assert (done.returncode, [line for line in done.stderr.splitlines() if "rulecrawler" in line]) == (0, [])


def test_the_units_start_commands_that_exist(lite):
    commands = [command for unit in UNITS for command in re.findall(r"ExecStart=\S+ (.*)", unit.read_text())]
    assert sorted(commands) == ["crawl", "serve", "worker"]
    for command in commands:
        assert f"rulecrawler {command}" in lite.run(command, "--help").stdout
