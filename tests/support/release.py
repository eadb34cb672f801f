"""Writes this release's sample databases into tests/database/released/: python -m tests.support.release

The product itself fills them. Its boards and its webhook are reached through a proxy, so that their addresses are the
same when a later release crawls them again. So the pages here must stay as they are; add others for a new format.
"""

import json
import re
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from rulecrawler.store.db.migrate import versions
from tests.support.hooks import Hook
from tests.support.postgres import Postgres, find_programs
from tests.support.product import ROOT, Product
from tests.support.web import Site, board
from tests.support.website import Website

FOLDER = ROOT / "tests" / "database" / "released"
TOWN, COLLEGE = "http://town.test", "http://college.test"
TABLE = """<meta charset=gb2312><table id=list>
<tr><td><a href="show.asp?id=2&utm_source=x"><u>[教务]考试安排</u></a><td>2012-03-04</tr>
<tr><td><a href="show.asp?id=1"><u>图书馆's "新"书</u></a><td></tr></table>"""
ARTICLE = "<title>考试安排</title><div id=body><p>请带好准考证。</p><a href=rooms.pdf>考场</a></div>"
ARCHIVED = "<title>Harbour survey</title><p>The breakwater was measured in spring.</p>"


def serve_boards(app, proxy, *newer):
    """Returns the webhook."""
    app.env["http_proxy"] = proxy.origin
    proxy[f"{TOWN}/notices"] = board(*newer, 4, 3, 2, 1)
    proxy[f"{TOWN}/tenders"] = board(3, 9)
    proxy[f"{TOWN}/closed"] = board(7)
    proxy[f"{COLLEGE}/list.asp"] = TABLE.encode("gbk")
    proxy[f"{COLLEGE}/show.asp?id=2&utm_source=x"] = ARTICLE
    return Hook(proxy, "http://hooks.test/in")


def feed_ids(app):
    return sorted(item["id"] for item in Website(app).feed())


def _fill(app, proxy):
    hook = serve_boards(app, proxy)
    proxy[f"{TOWN}/notices"] = board(2, 1)
    notices = app.add_rule(f"{TOWN}/notices", app_name="Town", info_area="Notices")
    app.add_rule(f"{TOWN}/tenders", app_name="Town", info_area="Tenders", date_selector="i")
    closed = app.add_rule(f"{TOWN}/closed", app_name="Town", info_area="Closed")
    app.add_rule(f"{TOWN}/broken", app_name="Town", info_area="Broken", item_regex="(", headers='{"X-Key": "k"}')
    app.add_rule(
        f"{COLLEGE}/list.asp",
        app_name="大学",
        area_begin="<table id=list>",
        item_selector=None,
        item_regex="<tr>.*?</tr>",
        title_regex="><u>(.)*?</a>",
        url_regex='href="(.)*?"',
        date_regex=r"\d{4}-\d+-\d+",
        whole_match=True,
        fetch_articles=True,
        content_selector="#body",
    )
    app.insert("subscriptions", target="json://hooks.test/in", app_name="Town", info_area="Notices")
    app.crawl(status=3)
    proxy[f"{TOWN}/notices"] = board(3, 2, 1)
    app.edit_rule(notices, date_selector="i")
    app.sql("DELETE FROM rules WHERE id = :id", id=closed)
    app.sql("UPDATE title_and_url SET hidden = TRUE WHERE title = 'Notice 1'")
    app.crawl(status=3)
    proxy[f"{TOWN}/notices"], hook.status = board(4, 3, 2, 1), 500  # so Notice 4 waits in the outbox
    app.crawl(status=3)
    (mirror := app.folder / "mirror" / "archive.test").mkdir(parents=True)
    (mirror / "survey.html").write_text(ARCHIVED)
    app.run("import", mirror.parent)


def _dump(app):
    if app.is_postgres:
        command = [find_programs() / "pg_dump", "--inserts", "--no-owner", "--no-privileges", app.url]
        text = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
        return re.sub(r"\n{2,}", "\n", re.sub(r"(?m)^(--|\\(un)?restrict).*", "", text)).lstrip()
    with closing(sqlite3.connect(app.engine.url.database)) as connection:
        return "\n".join(connection.iterdump()) + "\n"


def main():
    with Postgres() as postgres:
        for engine in ("sqlite", "postgres"):
            with tempfile.TemporaryDirectory() as folder, closing(Site("127.0.0.1")) as proxy:
                url = postgres.new_database() if engine == "postgres" else f"sqlite:///{folder}/sample.db"
                with closing(Product(url, Path(folder))) as app:
                    _fill(app.migrated(), proxy)
                    with (FOLDER / f"{versions()[-1]}.{engine}.sql").open("x", encoding="utf-8") as file:
                        file.write(f"-- Feed ids: {json.dumps(feed_ids(app))}\n{_dump(app)}")


if __name__ == "__main__":
    main()
