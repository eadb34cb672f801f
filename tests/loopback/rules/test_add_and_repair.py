"""`add` and `repair`, from the page to the stored items."""

import json

from tests.support.layouts import LINK, UL, Layout, entries, list_of, phrase, surrounded
from tests.support.web import Reply

OLD = Layout(UL, f"<li>{LINK}<span>{{d}}</span></li>")
NEW = Layout('<div id="feed">{rows}</div>', f"<article><time>{{d:%d %B %Y}}</time><h2>{LINK}</h2></article>")
POPULAR = [phrase("en", seed, 5) for seed in range(200, 204)]


def titles(layout, *editions):
    return sorted({entry.title for newer in editions for entry in entries(layout, newer).values()})


def outcomes(app, *args, status=0):
    return [report["outcome"] for report in json.loads(app.run(*args, "--json", status=status).stdout)]


def broken_rule(app, site, after, path="/list"):
    site[path] = surrounded(list_of(OLD))
    rule = app.add_rule(site.url(path), item_selector="ul.list > li", date_selector="span")
    app.crawl("-a", f"rule={rule}")
    site[path] = after
    app.crawl("-a", f"rule={rule}", status=3)
    return rule


def test_add_writes_a_rule_that_the_crawl_reads_page_after_page(empty, site):
    layout = OLD._replace(titles="zh")
    page = surrounded(list_of(layout, 12) + '<a href="/older">下一页</a>', "zh")
    site["/list"] = Reply(page.encode("gbk"), headers={"Content-Type": "text/html; charset=gb2312"})
    site["/older"] = surrounded(list_of(layout), "zh")
    shown = empty.run("add", site.url()).stdout
    assert "12 items" in shown and "INSERT INTO rules" in shown and "--pick 2" in shown
    assert empty.sql("SELECT app_name, info_area FROM rules") == [("Riverton College", "Notices")]
    empty.crawl()
    assert empty.titles() == titles(layout, 0, 12)


def test_a_dry_run_saves_nothing_and_shows_an_insert_that_works(app, site):
    site["/list"] = surrounded(list_of(OLD))
    shown = app.run("add", site.url(), "--dry-run", "--app", "O'Neill 100%: \\", "--area", "a;b").stdout
    assert app.column("SELECT count(*) FROM rules") == [0]
    app.run("sql", stdin=shown[shown.index("INSERT") : shown.index("\n);") + 3])
    app.crawl()
    assert app.sql("SELECT DISTINCT app_name, info_area FROM title_and_url") == [("O'Neill 100%: \\", "a;b")]
    assert app.column("SELECT count(*) FROM rules WHERE auto_repair") == [1]
    assert app.titles() == titles(OLD, 0)


def test_a_page_is_added_once_however_it_is_spelled(app, site):
    site["/list"] = surrounded(list_of(OLD))
    assert outcomes(app, "add", site.url(), site.url("/list#top")) == ["added", "known"]
    assert outcomes(app, "add", site.url("/list?utm_source=mail"), site.url()) == ["known", "known"]
    assert app.column("SELECT count(*) FROM rules") == [1]


def test_an_address_that_redirects_to_a_known_board_is_known(lite, site):
    site["/list"] = surrounded(list_of(OLD))
    site["/old"] = site["/older"] = Reply("", status=301, headers={"Location": "/list"})
    assert outcomes(lite, "add", site.url("/old"), site.url("/older"), site.url()) == ["added", "known", "known"]
    lite.edit_rule(1, crawl_url=site.url())
    assert outcomes(lite, "add", site.url("/older")) == ["known"]


def test_a_header_is_sent_and_saved_but_not_shown(lite, site):
    site["/list"] = lambda asked: surrounded(list_of(OLD) if asked.headers.get("x-key") == "hunter2" else "")
    assert "hunter2" not in lite.run("add", site.url(), "-H", "X-Key: hunter2").stdout
    lite.crawl()
    assert lite.titles() == titles(OLD, 0)
    assert "NAME: VALUE" in lite.run("add", site.url(), "-H", "hunter2", status=2).stderr


def test_adders_at_the_same_time_save_one_rule(app, site):
    site["/list"] = surrounded(list_of(OLD))
    for process in [app.start("add", site.url()) for _ in range(3)]:
        app.finish(process)
    assert app.column("SELECT count(*) FROM rules") == [1]


def test_another_list_of_the_same_page_is_a_rule_of_its_own(lite, site):
    site["/list"] = surrounded(list_of(OLD))
    [report] = json.loads(lite.run("add", site.url(), "--json").stdout)
    [number] = [other["number"] for other in report["lists"] if other["first_title"] == POPULAR[0]]
    assert outcomes(lite, "add", site.url(), "--pick", number, "--area", "Popular") == ["added"]
    assert outcomes(lite, "add", site.url(), "--example", POPULAR[1]) == ["known"]
    assert "there is no list 99" in lite.run("add", site.url(), "--pick", 99, status=3).stdout
    lite.crawl()
    assert sorted(lite.column("SELECT title FROM section_items WHERE info_area = 'Popular'")) == sorted(POPULAR)


def test_pages_without_a_list_are_explained_and_the_others_are_added(lite, new_site):
    frames, closed, gone, good = (new_site() for _ in range(4))
    frames["/list"] = '<frameset><frame src="/main.htm"></frameset>'
    closed["/robots.txt"] = Reply("User-agent: *\nDisallow: /", headers={"Content-Type": "text/plain"})
    good["/list"] = surrounded(list_of(OLD))
    shown = lite.run("add", frames.url(), closed.url(), gone.url(), "file:///list", good.url(), status=3).stdout
    assert [why for why in (frames.url("/main.htm"), "robots.txt", "404", "crawl_url") if why not in shown] == []
    assert (lite.column("SELECT crawl_url FROM rules"), closed.asked()) == ([good.url()], [])


def test_add_from_a_file(lite, new_site):
    one, two = new_site(), new_site()
    one["/list"] = two["/list"] = surrounded(list_of(OLD))
    (lite.folder / "urls").write_text(f"\ufeff{one.url()} \r\n\r\n# later\r\nwww.typo\r\n{two.url()}", encoding="utf-8")
    assert "line 4 is skipped" in lite.run("add", "--from", "urls", status=3).stderr
    assert lite.column("SELECT crawl_url FROM rules ORDER BY id") == [one.url(), two.url()]


def test_add_shows_neither_a_password_nor_a_pages_escape_codes(lite, site):
    site["/list"] = surrounded(list_of(OLD._replace(row="<li><a href='{u}'>\x1b[2J{t}</a> {d}</li>")))
    url = site.url().replace("//", "//me:hunter2@")
    shown = lite.run("add", url).stdout + lite.run("add", url, "--json", "--dry-run").stdout
    assert "hunter2" not in shown and "\x1b" not in shown
    assert lite.column("SELECT crawl_url FROM rules") == [url]


def test_repair_proposes_then_applies_and_history_undoes_it(app, site):
    rule = broken_rule(app, site, surrounded(list_of(NEW, 2)))
    assert f"rulecrawler repair {rule}" in app.run("status", status=3).stdout
    shown = app.run("repair").stdout
    assert "ul.list > li" in shown and "10 known, with the same title, link and date" in shown
    assert app.column("SELECT count(*) FROM rule_history") == [0]
    [report] = json.loads(app.run("repair", "--apply", "--json").stdout)
    app.crawl()
    assert (report["outcome"], app.health(rule)[0], app.titles()) == ("repaired", "ok", titles(OLD, 0, 2))
    assert outcomes(app, "repair", rule) == ["sound"]
    app.run("history", rule, "--restore", report["old_version"])
    assert app.column("SELECT item_selector FROM rules") == ["ul.list > li"]


def test_a_redesign_that_changes_every_link_doubles_no_item(app, site):
    broken_rule(app, site, surrounded(list_of(NEW._replace(link="/p/{n}/"), 1)))
    app.run("repair", "--apply")
    app.crawl()
    assert app.titles() == titles(OLD, 0, 1)
    assert app.column("SELECT count(*) FROM title_and_url WHERE url LIKE '%/p/%'") == [12]


def test_apply_saves_only_what_is_proved(lite, new_site):
    pages = [
        "<h1>Down for maintenance</h1>",
        surrounded(list_of(NEW, 30)),
        f"<main><p>This page has moved.</p></main><aside>{list_of(NEW._replace(count=5))}</aside>",
        surrounded(list_of(NEW)),
    ]
    rules = [broken_rule(lite, new_site(), page) for page in pages]
    assert outcomes(lite, "repair", *rules, "--apply", status=3) == ["failed", "unproved", "unproved", "repaired"]
    assert lite.column("SELECT rule_id FROM rule_history") == rules[3:]


def test_a_rule_that_cannot_run_is_repaired_from_its_items(lite, site):
    site["/list"] = surrounded(list_of(OLD))
    rule = lite.add_rule(site.url(), item_selector="ul.list > li", date_selector="span")
    lite.crawl()
    lite.edit_rule(rule, item_selector="ul.list >>> [")
    lite.crawl(status=3)
    assert outcomes(lite, "repair", "--apply") == ["repaired"]
    lite.crawl()
    assert lite.titles() == titles(OLD, 0)


def test_an_edit_made_during_a_repair_is_kept(lite, site):
    rule = broken_rule(lite, site, surrounded(list_of(NEW)))
    site["/list"] = lambda _: lite.edit_rule(rule, item_selector="article") or surrounded(list_of(NEW))
    assert "edited or deleted meanwhile" in lite.run("repair", "--apply", status=3).stdout
    assert lite.column("SELECT item_selector FROM rules") == ["article"]


def test_repair_with_nothing_to_do(lite):
    assert "No rule is broken" in lite.run("repair").stdout
    assert "there is no rule 7" in lite.run("repair", 7, status=1).stderr
