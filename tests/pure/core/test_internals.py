"""What the project takes from its dependencies: private names in one module, and every import declared."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.support.product import ROOT

TREES = {path: ast.parse(path.read_text("utf-8")) for path in (ROOT / "rulecrawler").rglob("*.py")}


def foreign_imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [start + alias.name for alias in node.names]
            yield from (n for n in names if n.partition(".")[0] not in {"rulecrawler", *sys.stdlib_module_names})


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
