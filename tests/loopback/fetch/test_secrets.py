"""A rule's secrets go to its own origin only, and a page can't name one."""

import json

import pytest

from tests.support.web import Reply, board

SECRET = "Xk4opensesame9Qz"


def heard_by(site):
    return " ".join(f"{request.path} {request.headers} {request.body}" for request in site.log)


def test_a_placeholder_in_a_pages_links_stays_text(lite, site):
    lite.env["RULECRAWLER_SECRET_MAIL"] = SECRET
    links = "".join(f" <a href=\"javascript:go('/list?v={{secret:MAIL}}&page={n}')\">{n}</a>" for n in (2, 3))
    site["/list"] = board(*range(30, 20, -1), more=f'<div class="pager"><span class="current">1</span>{links}</div>')
    lite.run("add", site.url())
    lite.crawl(status=None)
    assert (len(lite.titles()), SECRET in heard_by(site)) == (10, False)
    assert "{secret:" not in str(lite.sql("SELECT * FROM rules"))


def test_another_port_of_the_host_gets_no_login_and_is_not_read(lite, site, new_site):
    other = new_site(site.host)
    site["/list"], other["/payroll"] = f'<li><a href="{other.url("/payroll")}">Notice</a>', "<p>For staff only.</p>"
    lite.add_rule(site.url(), headers=json.dumps({"Authorization": f"Bearer {SECRET}"}), fetch_articles=True)
    lite.crawl()
    assert (lite.column("SELECT status FROM articles"), other.log) == (["blocked"], [])
    lite.env["RULECRAWLER_ALLOW_NETWORKS"] = site.host
    lite.crawl()
    assert (lite.column("SELECT status FROM articles"), SECRET in heard_by(other)) == (["ok"], False)


@pytest.mark.parametrize("body", [f"user=ann&password={SECRET}", '{"pwd": "{secret:CLUB}"}'])
def test_a_password_follows_no_redirect_to_another_host(lite, site, new_site, body):
    other = new_site()
    site["/list"], other["/list"] = Reply("", 307, {"Location": other.url()}), board(1)
    lite.env |= {"RULECRAWLER_ALLOW_NETWORKS": other.host, "RULECRAWLER_SECRET_CLUB": SECRET}
    rule = lite.add_rule(site.url(), post_body=body)
    lite.crawl(status=3)
    assert ("was not sent" in lite.last_run(rule)[1], SECRET in heard_by(other)) == (True, False)


@pytest.mark.parametrize(
    "columns",
    [
        {"next_page_url": f"?page={{page}}&token={SECRET}"},
        {"steps_before": json.dumps([{"open": f"login.php?user=ann&password={SECRET}"}])},
        {"steps_before": json.dumps([{"open": "/in"}, {"click": "button", "fill": {"u": "ann", "f2": SECRET}}])},
        {"post_body": f"<list><user>ann</user><kennwort>{SECRET}</kennwort></list>"},
        {"post_body": f'--x\r\nContent-Disposition: form-data; name="pw"\r\n\r\n{SECRET}\r\n--x--'},
        {"post_body": json.dumps({"query": f'mutation {{ login(user: "ann", password: "{SECRET}") {{ id }} }}'})},
    ],
)
def test_files_and_history_hold_no_secret_and_applying_keeps_it(lite, columns):
    rule = lite.add_rule("http://town.test/list", **columns)
    lite.edit_rule(rule, notes="edited")
    lite.run("rules", "export", "rules.yaml", status=None)
    text = (lite.folder / "rules.yaml").read_text()
    assert (SECRET in text + lite.run("history", rule, "--json").stdout, "{secret:" in text) == (False, True)
    lite.run("rules", "apply", "rules.yaml", status=None)
    assert lite.sql(f"SELECT {', '.join(columns)} FROM rules") == [tuple(columns.values())]


def test_a_search_word_is_exported(lite):
    lite.add_rule("http://town.test/list", post_body="keyword=asbestos")
    assert "keyword=asbestos" in lite.run("rules", "export").stdout
