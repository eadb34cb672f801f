"""Checks a page in the browser with axe-core, which npm installs into the virtual environment."""

import os

import pytest

from tests.support.product import ROOT

INSTALL = "npm install --no-save --no-package-lock --prefix .venv axe-core@4"
SCRIPT = ROOT / ".venv/node_modules/axe-core/axe.min.js"
# Preloading would fetch the style sheet by script, which the site's Content-Security-Policy forbids.
_RUN = "axe.run({preload: false, iframes: false, resultTypes: ['violations']})"


def serious_faults(page):
    """What axe-core calls serious or critical on the page, one line for each element."""
    if not SCRIPT.exists():
        missing = f"axe-core is not installed ({INSTALL}), so accessibility is not checked"
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(missing)
    page.evaluate(SCRIPT.read_text())
    return [
        f"{fault['id']}: {node['html']}: {node['failureSummary']}"
        for fault in page.evaluate(_RUN)["violations"]
        if fault["impact"] in ("serious", "critical")
        for node in fault["nodes"]
    ]
