"""`scrapyd-deploy` to a real Scrapyd, which then crawls."""

import json
import shutil
import subprocess
import sys
import urllib.request
from contextlib import suppress

from tests.support.postgres import free_port
from tests.support.product import ROOT, wait_until
from tests.support.web import board


def test_the_egg_is_deployed_and_runs_on_its_own(empty_lite, site):
    app, port = empty_lite, free_port()
    checkout, node = app.folder / "checkout", app.folder / "node"
    shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests", "build"))
    with (checkout / "scrapy.cfg").open("a") as config:
        config.write(f"[deploy]\nurl = http://127.0.0.1:{port}/\nproject = rulecrawler\n")
    node.mkdir()
    (node / "scrapyd.conf").write_text(f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.2\n")
    app.start(program="scrapyd", cwd=node, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def ask(name, form=None):
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/{name}.json", form) as reply:
            return json.load(reply)

    wait_until(lambda: ask("daemonstatus"))
    assert json.loads(app.finish(app.start(program="scrapyd-deploy", cwd=checkout)).stdout)["spiders"] == 1
    [egg] = node.glob("eggs/rulecrawler/*.egg")
    migrate = f"import sys; sys.path.insert(0, {str(egg)!r}); import rulecrawler.cli as c; print(c.__file__); c.main()"
    done = subprocess.run([sys.executable, "-P", "-c", migrate, "migrate"], env=app.env, capture_output=True, text=True)
    assert (str(egg) in done.stdout, done.returncode) == (True, 0), done.stderr
    site["/list"] = board(1)
    app.add_rule(site.url(), item_selector="xpath://li")
    ask("schedule", b"project=rulecrawler&spider=rules&setting=DOWNLOAD_DELAY=0")
    assert wait_until(app.titles) == ["Notice 1"]
