"""Runs the product's commands in children of a fork server, which has done the slow imports once.

Each command still has a process, an environment and an exit status of its own. Tests in which pipes, memory or the
start-up itself matter use real programs instead: see `Product.start`.
"""

import multiprocessing
import os
import shutil
import sys
import tempfile
import time
from importlib.metadata import entry_points
from pathlib import Path

_server = multiprocessing.get_context("forkserver")
_server.set_forkserver_preload(["tests.support.preloaded"])
_PROGRAMS = entry_points(group="console_scripts")


class Child:
    """A program that is installed as a console script, with the part of `subprocess.Popen` that tests need."""

    def __init__(self, command, env, cwd, stdin=""):
        self.args, self._folder = command, tempfile.mkdtemp()
        self.stdin, self.stdout, self.stderr = streams = [Path(self._folder, name) for name in "012"]
        for path, text in zip(streams, (stdin, "", ""), strict=True):
            path.write_text(text, encoding="utf-8")
        self._process = _server.Process(target=_as_program, args=(command, env, cwd, streams))
        self._process.start()
        self.kill = self._process.kill

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.join()
        shutil.rmtree(self._folder)

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def send_signal(self, number):
        os.kill(self._process.pid, number)

    def wait(self, timeout=180):
        self._process.join(timeout)
        assert self.returncode is not None, f"{self.args} did not end in {timeout} s"
        return self.returncode

    def communicate(self, _stdin=None, timeout=180):
        self.wait(timeout)
        return self.stdout.read_text(encoding="utf-8"), self.stderr.read_text(encoding="utf-8")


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
