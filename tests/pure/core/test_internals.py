"""What the project takes from its dependencies: private names in one module, and every import declared."""

import ast
import inspect
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from scrapy.core.downloader.contextfactory import _ScrapyClientContextFactory
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler, _ResponseReader
from twisted.web._newclient import HTTPClientParser, HTTPParser, Response
from twisted.web.client import HTTPConnectionPool

from tests.support.product import ROOT

TREES = {path: ast.parse(path.read_text("utf-8")) for path in (ROOT / "rulecrawler").rglob("*.py")}


def foreign_imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [start + alias.name for alias in node.names]
            yield from (n for n in names if n.partition(".")[0] not in {"rulecrawler", *sys.stdlib_module_names})


def test_the_private_names_are_still_there():
    for owner, names in {
        HTTP11DownloadHandler: "self._contextFactory self._pool._factory self._fail_on_dataloss",
        _ResponseReader: "self._bodybuf",
        _ScrapyClientContextFactory: "_get_cert_options_kwargs",
        HTTPConnectionPool: "self._reactor self._timeouts _newConnection _putConnection _removeConnection",
        HTTPParser: "self._partialHeader",
        HTTPClientParser: "self._finished self.response._bodyDataReceived",
        Response: "self._bodyProtocol",
    }.items():
        assert [name for name in names.split() if name not in inspect.getsource(owner)] == []


def test_only_one_module_imports_private_names():
    users = {path.name for path, tree in TREES.items() if any("._" in name for name in foreign_imports(tree))}
    assert users == {"internals.py"}


def test_whatever_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [line for name, lines in project["optional-dependencies"].items() if name != "dev" for line in lines]

    def plain(name):
        return re.sub(r"[_.]", "-", re.match(r"[\w.-]+", name)[0].lower())

    declared, providers = set(map(plain, project["dependencies"] + extras)), packages_distributions()
    imported = {name.partition(".")[0] for tree in TREES.values() for name in foreign_imports(tree)}
    assert [name for name in imported if declared.isdisjoint(map(plain, providers[name]))] == []
