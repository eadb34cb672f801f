"""Runs the product's commands in children of a fork server, which has done the slow imports once.

Each command still has a process, an environment and an exit status of its own. Tests in which signals, pipes or the
start-up itself matter use real programs instead: see `Product.start`.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from importlib.metadata import entry_points
from pathlib import Path

_server = multiprocessing.get_context("forkserver")
_server.set_forkserver_preload(["tests.support.preloaded"])
_PROGRAMS = entry_points(group="console_scripts")


def run(command, env, cwd, stdin="", seconds=180):
    """As `subprocess.run`, for a program that is installed as a console script."""
    with tempfile.TemporaryDirectory() as name:
        streams = [Path(name, stream) for stream in ("stdin", "stdout", "stderr")]
        for path, text in zip(streams, (stdin, "", ""), strict=True):
            path.write_text(text, encoding="utf-8")
        child = _server.Process(target=_as_program, args=(command, env, cwd, streams))
        child.start()
        child.join(seconds)
        status = child.exitcode
        child.kill()
        assert status is not None, f"{command} did not end in {seconds} s"
        stdout, stderr = (path.read_text(encoding="utf-8") for path in streams[1:])
    return subprocess.CompletedProcess(command, status, stdout, stderr)


def _as_program(command, env, cwd, streams):
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND if number else os.O_RDONLY), number)
    sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115 (for the life of the process)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    sys.path[:0] = filter(None, env.get("PYTHONPATH", "").split(os.pathsep))
    sys.argv = command
    sys.exit(_PROGRAMS[command[0]].load()())
