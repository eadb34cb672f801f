"""`add --all`: from a home page to a rule for each of the site's boards."""

import json

from rulecrawler.actions.discovery.site_walk import MOST_PAGES
from tests.support.layouts import links
from tests.support.web import Reply

ROW = '<li><a href="/info/{n}.htm">{t}</a><span>{d}</span></li>'
FRIENDS = links('<li><a href="http://partner{n}.test/12345.html">{t}</a></li>', "zh", 6, 6, 900)


def rows(seed, count=8):
    return f"<ul>{links(ROW, 'zh', count, 7, seed)}</ul>"


def page(content, title="", **menu):
    entries = "".join(f'<li><a href="{url}">{name}</a></li>' for name, url in menu.items())
    return f'<title>{title}江北大学物理学院</title><ul class="nav">{entries}</ul><div class="main">{content}</div>'


def teaser(heading, seed, more=""):
    link = more and f'<a href="{more}"><img src="/img/more.gif"></a>'
    return f'<div class="box{seed}"><div><h2>{heading}</h2>{link}</div>{rows(seed, 4)}</div>'


def department(site):
    menu = {"学院概况": "/about.htm", "通知公告": "/tzgg/index.htm", "人才培养": "/rcpy.htm", "退出": "/logout.jsp"}
    boxes = teaser("通知公告", 100, "/tzgg/") + teaser("学院新闻", 200, "/xw.htm") + teaser("学术讲座", 300)
    site["/"] = page(f"{boxes}<div><h2>友情链接</h2><ul>{FRIENDS}</ul></div>", **menu)
    site["/tzgg/"] = site["/tzgg/index.htm"] = page(rows(100) + '<a href="/tzgg/2.htm">下一页</a>', "通知公告-", **menu)
    site["/tzgg/2.htm"] = page(rows(108), "通知公告-", **menu)
    site["/xw.htm"] = page(rows(200), **menu)
    site["/about.htm"] = page(f"<p>学院简介</p><div><h3>最新</h3>{rows(200, 5)}</div>", "学院概况-", **menu)
    site["/rcpy.htm"] = page("<p>人才培养</p>", **menu, 本科生="/bks.htm", 研究生="/gone.htm")
    site["/bks.htm"] = page(f"<h2>本科生</h2>{rows(400)}", **menu)


def saved(app, site):
    found = app.sql("SELECT info_area, crawl_url FROM rules")
    return sorted((area, url.removeprefix(site.origin)) for area, url in found)


def test_each_board_gets_one_named_rule(lite, site):
    department(site)
    told = lite.run("add", "--all", site.url("/")).stderr
    boards = [("学术讲座", "/"), ("学院新闻", "/xw.htm"), ("本科生", "/bks.htm"), ("通知公告", "/tzgg/index.htm")]
    assert saved(lite, site) == boards
    assert lite.column("SELECT DISTINCT app_name FROM rules") == ["江北大学物理学院"]
    assert "/gone.htm could not be read" in told
    assert [path for path in site.paths() if "/info/" in path or "logout" in path] == []
    lite.crawl()
    assert len(lite.titles()) == 4 + 8 + 8 + 16


def test_boards_that_have_a_rule_are_known(lite, site):
    department(site)
    lite.add_rule(site.url("/tzgg/"), item_selector="div.main li")

    def outcomes(*options):
        reports = json.loads(lite.run("add", "--all", site.url("/"), "--json", *options).stdout)
        return sorted(report["outcome"] for report in reports)

    assert outcomes("--dry-run") == ["drafted", "drafted", "drafted", "known"]
    assert outcomes() == ["added", "added", "added", "known"]
    assert outcomes() == ["known"] * 4


def test_a_department_in_a_folder_gets_no_board_of_its_university(lite, site):
    site["/physics/"] = '<frameset><frame src="main.htm"></frameset>'
    site["/physics/main.htm"] = page("", 通知="/physics/tz.htm", 学校新闻="/news.htm")
    site["/physics/tz.htm"], site["/news.htm"] = page(rows(100)), page(rows(200))
    lite.run("add", "--all", site.url("/physics/"), "--app", "Physics")
    assert (saved(lite, site), site.asked("/news.htm")) == ([("通知", "/physics/tz.htm")], [])
    assert lite.column("SELECT app_name FROM rules") == ["Physics"]


def test_a_large_site_is_read_up_to_the_limit_and_likely_links_first(lite, site):
    menu = {f"栏目{number}": f"/c{number}.htm" for number in range(MOST_PAGES + 5)}
    site["/"] = page("", **menu, 通知公告="/tz.htm")
    site["/tz.htm"] = page(rows(100))
    told = lite.run("add", "--all", site.url("/")).stderr
    assert (saved(lite, site), len(site.asked())) == ([("通知公告", "/tz.htm")], MOST_PAGES)
    assert "which is the limit" in told


def test_a_site_without_boards_is_explained(lite, new_site):
    bare, down = new_site(), new_site()
    bare["/"], down["/"] = page(f"<ul>{FRIENDS}</ul>"), Reply(status=403)
    shown = lite.run("add", "--all", bare.url("/"), down.url("/"), "no address", status=3).stdout
    assert [why for why in ("no board was found", "403", "crawl_url") if why not in shown] == []
    assert "--pick" in lite.run("add", "--all", bare.url("/"), "--pick", 2, status=2).stderr
