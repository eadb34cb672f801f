"""Boards that are read with a login show only to users, on every route."""

import json
import re
import subprocess
import uuid
from contextlib import closing

import pytest

from rulecrawler.store.db.migrate import open_database
from rulecrawler.web import admin, create_app
from tests.support import gates
from tests.support.console import NAME, PASSWORD, add_user
from tests.support.docs import blocks, page
from tests.support.postgres import find_programs
from tests.support.product import Product
from tests.support.web import board
from tests.support.website import Website, add_article, add_file, add_section, index, store

COOKIE = '{"Cookie": "session=abc"}'
TOKEN = "Xk4opensesame9Qz"


def fill(app):
    """Every private text holds "hush". Returns the ids of a private item, and of one that a public rule lists too."""
    private, public = add_section(app, "Hush club", "Hush pay", headers=COOKIE), add_section(app, "Town")
    both, secret = store(app, private, ("Budget hearing", 1), ("Hush budget", 0), news=True)
    store(app, public, ("Budget hearing", 1), ("Budget vote", 2), news=True)
    for item in (both, secret):
        add_article(app, item, "Hush: the budget in figures")
        add_file(app, item, "hush.pdf", "hush budget")
        app.sql("UPDATE title_and_url SET fields = :f WHERE id = :id", f='{"hush": "2031-01-15"}', id=item)
        app.insert("item_changes", item_id=item, rule_id=1, kind="changed", field="text", old_value="hush")
    app.edit_rule(private.rule_id, info_area="Hush money")
    return secret, both


def everything_shown(site, ids, **options):
    """What each route that can be read answers, for the whole site, a search, and the private names and ids."""
    views = ["", "q=budget", "q=figures", "q=2031", "rule=1", "app=Town", "area=Hush+pay"]
    paths = {
        re.sub("<int[^>]*>", str(item), re.sub("<any[^>]*>", kind, route.rule))
        for route in site.url_map.iter_rules()
        for item in ids
        for kind in ("atom", "rss", "json")
        if "static" not in route.endpoint
    }
    client = site.test_client()
    answers = {f"{path}?{view}": client.get(f"{path}?{view}", **options) for path in sorted(paths) for view in views}
    assert {answer.status_code for answer in answers.values()} <= {200, 303, 401, 404, 405}
    for answer in answers.values():
        answer.get_data()
        answer.close()
    return answers


def leaks(answers):
    return [url for url, answer in answers.items() if "hush" in re.sub("Hush.pay", "", answer.text).lower()]


@pytest.mark.parametrize("end", ["", "index", "UPDATE rules SET enabled = FALSE", "DELETE FROM rules WHERE id = 1"])
def test_a_stranger_sees_nothing_of_a_private_board_on_any_route(app, end):
    ids = fill(app)
    index(app) if end == "index" else app.sql(end or "SELECT 1")
    add_user(app)
    token = app.run("user", "token", NAME).stdout.strip()
    with open_database(app.url) as database:
        site = create_app(database)
        answers = everything_shown(site, ids)
        as_user = everything_shown(site, ids, headers={"Authorization": f"Bearer {token}"})
    assert (len(answers) > 100, leaks(answers)) == (True, [])
    assert ("2 results" in answers["/search?q=budget"].text, "3 results" in as_user["/search?q=budget"].text) == (1, 1)
    assert "Nothing found" in answers["/search?q=figures"].text
    assert json.loads(answers["/api/items?q=figures"].text)["items"] == []
    assert "rulecrawler_items 2.0" in answers["/metrics?"].text
    assert [answers[f"/item/{item}?"].status_code for item in ids] == [404, 200]
    assert {"/?", "/feed.atom?", "/calendar.ics?", "/api/changes?", "/sites?"} <= set(leaks(as_user))
    assert as_user["/feed.atom?"].headers["Cache-Control"] == "private, no-cache"


def test_privacy_and_tokens_hold_under_the_role_that_only_reads(pg, postgres):
    ids, role, name = fill(pg), f"website_{uuid.uuid4().hex}", pg.url.rpartition("/")[2]
    [grants] = blocks(page("docs/website.md"), "sql")
    subprocess.run([find_programs() / "psql", "-q", "-c", grants.replace("website", role), pg.url], check=True)
    add_user(pg)
    token = pg.run("user", "token", NAME).stdout.strip()
    with closing(Product(postgres.url(name, role), pg.folder)) as reader, open_database(reader.url) as database:
        assert leaks(everything_shown(create_app(database), ids)) == []
        admin.install_login(site := create_app(database, is_private=True))
        client = site.test_client()
        form = re.search(r'name="csrf_token" value="(\w+)"', client.get("/admin/login").text)[1]
        client.post("/admin/login", data={"csrf_token": form, "name": NAME, "password": token})
        assert "Hush budget" in client.get("/").text


def test_a_private_site_answers_only_users(lite):
    ids = fill(lite)
    add_user(lite)
    with open_database(lite.url) as database:
        admin.install_login(site := create_app(database, is_private=True))
        answers = everything_shown(site, ids)
        open_paths = {url.partition("?")[0] for url, answer in answers.items() if answer.status_code == 200}
        assert open_paths == {"/healthz", "/admin/login", "/favicon.ico"}

        client = site.test_client()
        form = re.search(r'name="csrf_token" value="(\w+)"', client.get("/admin/login").text)[1]
        client.post("/admin/login", data={"csrf_token": form, "name": NAME, "password": PASSWORD})
        feed = re.search(r'href="(/feed.atom\?token=\w+)"', client.get("/").text)[1]
        assert "Hush budget" in site.test_client().get(feed).text
        lite.run("user", "token", NAME)
        assert site.test_client().get(feed).status_code == 401


def test_a_token_is_stored_as_a_hash_and_edits_nothing(lite):
    fill(lite)
    add_user(lite)
    old, new = (lite.run("user", "token", NAME).stdout.strip() for _ in range(2))
    web = Website(lite, "serve", "--admin", "--port", 0)
    assert [web.ask("/feed.json", token=token).status for token in (old, new, "")] == [401, 200, 200]
    assert web.ask("/admin/rules/1", {"Authorization": f"Bearer {new}"}).status == 303
    assert new not in str(lite.sql("SELECT * FROM console_users")) + web.log.read_text()
    assert "no user" in lite.run("user", "token", "nobody", status=1).stderr


@pytest.mark.parametrize(
    ("path", "columns", "is_private"),
    [
        ("/list", {"headers": COOKIE}, True),
        ("/list", {"headers": '{"X-Api-Key": "k"}'}, True),
        ("/list?v={secret:CLUB}", {}, True),
        ("/list?kennwort=geheim", {}, True),
        ("/list", {"post_body": "<login><user>ann</user><password>pw</password></login>"}, True),
        ("/list", {"private": True}, True),
        ("/list", {"headers": COOKIE, "private": False}, False),
        ("/list", {"headers": '{"Referer": "http://town.test/"}', "post_body": "keyword=roof"}, False),
    ],
)
def test_a_rule_is_private_if_it_logs_in(app, site, path, columns, is_private):
    site[path.replace("{secret:CLUB}", TOKEN)], app.env["RULECRAWLER_SECRET_CLUB"] = board(1), TOKEN
    app.add_rule(site.url(path), **columns)
    app.crawl()
    assert (app.titles(), bool(app.sql("SELECT id FROM private_rules"))) == (["Notice 1"], is_private)


def test_a_filled_password_makes_a_rule_private_and_an_empty_site_says_so(lite, site):
    [recipe] = blocks(page("docs/recipes.md").partition("## A login")[2].partition("\n## ")[0])
    gates.Login().served_by(site)
    lite.run(
        "sql",
        stdin=recipe.replace("https://example.org/", site.url("/")).replace("{secret:PORT}", gates.Login.PASSWORD),
    )
    lite.crawl()
    assert lite.column("SELECT why FROM private_rules") == ["steps_before"]
    assert "All boards here are private" in Website(lite).get("/").text


def test_a_disabled_rule_that_logs_in_to_nothing_is_public_after_a_crawl(app, site):
    site["/list"] = board(1)
    app.add_rule(site.url())
    app.add_rule(site.url(), headers='{"Accept": "text/html"}', enabled=False)
    assert app.column("SELECT id FROM private_rules") == [2]
    app.crawl()
    assert app.column("SELECT id FROM private_rules") == []


def test_a_public_rules_secrets_are_masked_wherever_the_site_repeats_them(app, site):
    site[f"/private/{TOKEN}/list"] = f'<li><a href="/a/1?token={TOKEN}">Notice for {TOKEN}</a>'
    site[f"/a/1?token={TOKEN}"] = f"<p>This page was made for the key {TOKEN} and for nobody else.</p>"
    app.add_rule(
        site.url(f"/private/{TOKEN}/list"), private=False, fetch_articles=True, page_url=site.url(f"/#token={TOKEN}")
    )
    for password in (f"{TOKEN}#1", f"7/{TOKEN}", f"{TOKEN}?"):
        app.add_rule(f"http://ann:{password}@{site.origin[7:]}/list", private=False)
    app.crawl(status=3)
    with open_database(app.url) as database:
        answers = everything_shown(create_app(database), [1])
    assert "for the key ***" in answers["/item/1?"].text
    assert [url for url, answer in answers.items() if TOKEN in answer.text or "ann:" in answer.text] == []
