"""The API, `/metrics` and `/healthz`."""

import json
import uuid
from contextlib import closing

import jsonschema
import sqlalchemy as sa
from prometheus_client.parser import text_string_to_metric_families

from tests.support.product import Product
from tests.support.web import board
from tests.support.website import Website

# What the manual of format 0004 had people grant.
RELEASED_GRANTS = """GRANT SELECT ON rulecrawler_version, site, shown_items, rule_names, listings, articles,
    search_words, rule_health, crawl_runs TO {}"""


class Client(Website):
    """Checks each answer against the description."""

    def answer(self, path, status=200, **parameters):
        description = json.loads(self.get("/api/openapi.json").body)
        route = description["paths"][path]["get"]
        assert set(parameters) <= {parameter["name"] for parameter in route["parameters"]}
        answer = self.ask(path, **parameters)
        assert (answer.status, answer.headers["Content-Type"]) == (status, "application/json"), self.log.read_text()
        schema = route["responses"][str(status)]["content"]["application/json"]["schema"]
        jsonschema.validate(json.loads(answer.body), schema | {"components": description["components"]})
        return json.loads(answer.body)

    def follow(self, name, after="", **parameters):
        """All that there is, and the cursor to go on with."""
        rows = []
        while (page := self.answer(f"/api/{name}", after=after, **parameters))[name]:
            rows, after = rows + page[name], page["next"]
        return rows, page["next"]

    def metrics(self):
        families = text_string_to_metric_families(self.get("/metrics").text)
        return {"/".join([one.name, *one.labels.values()]): one.value for f in families for one in f.samples}


def titles(rows):
    return [row["title"] for row in rows]


def fill(app, site):
    site["/a"], site["/b"] = board(3, 2, 1), board(9)
    app.add_rule(site.url("/a"), app_name="A", date_selector="i", track_changes=True)
    app.add_rule(site.url("/b"), app_name="B")
    app.add_rule(site.url("/gone?token=SECRET"), app_name="B", info_area="Gone")
    app.insert("subscriptions", target=site.url("/refuses").replace("http", "json"))
    app.crawl(status=3)
    site["/a"] = board(4, 3, 2, 1).replace("Notice 2", "Notice 2, amended")
    app.crawl(status=3)


def check_all_routes(client):
    items, _ = client.follow("items", limit=2)
    assert titles(items) == ["Notice 1", "Notice 2, amended", "Notice 3", "Notice 9", "Notice 4"]
    assert titles(client.follow("items", app="B", limit=1)[0]) == ["Notice 9"]
    assert titles(client.follow("items", q="amended")[0]) == ["Notice 2, amended"]
    [change], cursor = client.follow("changes", limit=1)
    assert (change["item_id"], change["old_value"]) == (items[1]["id"], "Notice 2")
    assert client.follow("changes", cursor)[0] == client.follow("changes", app="B")[0] == []
    rules = client.answer("/api/rules", app="B")["rules"]
    assert [(rule["health"], rule["cause"]) for rule in rules] == [("ok", None), ("degraded", "gone")]
    assert "SECRET" not in str(rules)
    metrics = client.metrics()
    names = "rules/ok", "rules/broken", "items", "announcements_waiting", "subscriptions_failing"
    assert [metrics[f"rulecrawler_{name}"] for name in names] == [2, 0, 5, 1, 1]
    assert 0 < metrics["rulecrawler_last_run_age_seconds"] < 3600
    assert client.get("/healthz").text == "ok\n"


def test_the_routes(lite, site):
    fill(lite, site)
    client = Client(lite)
    check_all_routes(client)
    for parameters in ({"after": "x"}, {"after": -1}, {"limit": 0}):
        assert client.answer("/api/items", 400, **parameters) == {"error": f"{next(iter(parameters))} can't be used"}
    assert "no site" in client.answer("/api/changes", 404, app="C")["error"]
    lite.sql("DROP TABLE rulecrawler_version; --")
    lite.sql("CREATE TABLE rulecrawler_version AS SELECT '9999' AS version_num")
    assert client.ask("/healthz").status == 503


def test_the_role_that_only_reads_needs_no_new_grant_and_other_roles_get_nothing(pg, site):
    fill(pg, site)
    reader, stranger = (f"role_{uuid.uuid4().hex}" for _ in range(2))
    pg.sql(f"CREATE ROLE {reader} LOGIN; CREATE ROLE {stranger} LOGIN; {RELEASED_GRANTS.format(reader)}")
    with closing(Product(pg.url.replace("postgres@", f"{reader}@"), pg.folder)) as as_reader:
        check_all_routes(Client(as_reader))
    with closing(Product(pg.url.replace("postgres@", f"{stranger}@"), pg.folder)) as as_stranger:
        assert as_stranger.sql("SELECT * FROM shown_changes") == as_stranger.sql("SELECT * FROM alert_figures") == []


def test_a_cursor_passes_no_item_that_is_committed_late(pg):
    def insert(connection, title):
        statement = "INSERT INTO title_and_url (app_name, title, url) VALUES ('A', :title, 'http://a.test/' || :title)"
        connection.execute(sa.text(statement), {"title": title})

    client = Client(pg)
    with pg.engine.connect() as slow, pg.engine.connect() as quick:
        insert(quick, "first")
        quick.commit()
        insert(slow, "late")
        insert(quick, "early")
        quick.commit()
        before, cursor = client.follow("items")
        slow.commit()
        insert(slow, "never")
        insert(quick, "last")
        quick.commit()
        between, cursor = client.follow("items", cursor)
        slow.rollback()
    after, _ = client.follow("items", cursor)
    assert list(map(titles, (before, between, after))) == [["first"], ["late", "early"], ["last"]]
