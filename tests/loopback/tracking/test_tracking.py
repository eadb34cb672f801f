"""What happens to a board over several crawls, through real pages and both databases."""

import json

import pytest

from tests.support.hooks import Hook
from tests.support.storing import let_time_pass
from tests.support.web import board, redirect


def page(numbers, heading="通知公告", link="/n/{}.htm", more=""):
    rows = "".join(
        f'<li class=row><a href="{link.format(n)}">Notice {n}</a><i>2024-{n // 28 + 1:02}-{n % 28 + 1:02}</i></li>'
        for n in numbers
    )
    return f"<title>{heading} - 物理学院</title><h1>{heading}</h1><ul>{rows}</ul>{more}"


def window(newest, **options):
    return page(range(newest, newest - 5, -1), **options)


@pytest.fixture
def hook(new_site):
    return Hook(new_site())


def begin(app, site, hook, path="/list", **columns):
    """A rule that has seen the notices up to 21, the last of which was news."""
    rule = app.add_rule(site.url(path), **{"item_selector": "li.row", "date_selector": "i", **columns})
    app.insert("subscriptions", target=hook.target)
    for newest in (20, 21):
        site[path.replace("{page}", "1")] = window(newest)
        app.crawl()
    return rule


def test_links_with_a_token_are_corrected_and_leave_one_alias_each(app, site, hook):
    rule = begin(app, site, hook)
    for newest in (22, 23, 24):
        site["/list"] = window(newest, link=f"/view/{{}}?k={newest}x")
        app.crawl()
    assert (len(app.titles()), hook.numbers(), app.health(rule)) == (9, [21, 22, 23, 24], ("ok", None))
    assert app.column("SELECT url FROM title_and_url WHERE title = 'Notice 20'") == [site.url("/view/20?k=24x")]
    assert app.column("SELECT max(n) FROM (SELECT count(*) AS n FROM item_aliases GROUP BY item_id) a") == [1]


def test_a_reused_link_makes_a_new_item_and_the_old_one_stays(app, site, hook):
    begin(app, site, hook)
    for newest in (22, 23):
        current = page([newest], link="/current.pdf").partition("<ul>")[2].removesuffix("</ul>")
        site["/list"] = window(21).replace("<ul>", f"<ul>{current}")
        app.crawl()
    titles = app.column("SELECT title FROM title_and_url WHERE url LIKE '%.pdf' ORDER BY id")
    assert (titles, hook.numbers()) == (["Notice 22", "Notice 23"], [21, 22, 23])


def test_a_gap_is_named_with_its_cure_and_ends_after_a_week(lite, site, hook):
    rule = begin(lite, site, hook)
    site["/list"] = window(30)
    assert lite.crawl("--quiet").stdout == ""
    assert "is degraded: notices may have been missed" in lite.crawl("--quiet").stdout
    [problem] = json.loads(lite.run("status", "--problems", "--json", status=3).stdout)["rules"]
    assert (problem["cause"], problem["next"], lite.last_run(rule)[0]) == ("gap", "rulecrawler repair 1", "unchanged")
    let_time_pass(lite, days=7)
    lite.crawl()
    assert lite.health(rule) == ("ok", None)


@pytest.mark.parametrize(
    "stand_in",
    [page([], heading="访问受限"), page([], more="请稍后再试"), "rate limit exceeded"],
    ids=["another heading", "the list's own frame", "bare text"],
)
def test_a_later_page_that_is_some_other_page_loses_nothing(lite, site, hook, stand_in):
    site["/list/2"] = page([])
    rule = begin(lite, site, hook, "/list/{page}")
    site["/list/1"], site["/list/2"], site["/list/3"] = window(33), stand_in, window(23)
    lite.crawl(status=None)
    site["/list/2"] = window(28)
    lite.crawl()
    assert (hook.numbers(), lite.health(rule)) == (list(range(21, 34)), ("ok", None))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (page([], more="<p>暂无内容</p>"), None),
        (redirect("/login"), "login_page"),
        (redirect("/"), "moved"),
        (page([], heading="Stránka není dostupná"), "other_page"),
        (window(22).replace("li", "div"), "redesigned"),
        (window(40).replace("li", "div"), "redesigned"),
    ],
    ids=["empty", "login", "home page", "error", "known items", "only new items"],
)
def test_only_the_lists_own_page_may_be_empty(lite, site, hook, answer, cause):
    rule = begin(lite, site, hook, allow_empty=True)
    site["/list"], site["/"] = answer, page([], heading="首页")
    site["/login"] = page([], heading="Přihlášení", more="<input type=password>")
    for _ in range(2):
        lite.crawl(status=3 if cause else 0)
    assert lite.sql("SELECT health, cause FROM rule_health WHERE rule_id = :id", id=rule) == [
        ("broken" if cause else "ok", cause)
    ]


def test_one_run_of_maintenance_is_no_alarm(lite, site, hook):
    begin(lite, site, hook)
    site["/list"] = "<h1>Technická odstávka</h1>"
    assert lite.crawl("--quiet", status=3).stdout == ""
    site["/list"] = window(22)
    assert lite.crawl("--quiet").stdout == ""


@pytest.mark.parametrize("columns", [{}, {"item_selector": None, "item_regex": "<li class=row>.*?</li>"}], ids=str)
def test_a_row_in_other_markup_is_noticed_although_the_known_rows_are_unchanged(lite, site, hook, columns):
    rule = begin(lite, site, hook, **columns)
    site["/list"] = window(21).replace("<ul>", '<ul><li class=top><a href="/n/22.htm">Notice 22</a></li>')
    lite.crawl()
    assert lite.health(rule) == ("degraded", "the list has rows that the rule passes over: 1, such as 'Notice 22'")


def test_a_rule_that_is_inserted_again_announces_only_what_stands_before_the_known_rows(app, site, hook):
    begin(app, site, hook)
    app.sql("DELETE FROM rules")
    app.add_rule(site.url(), date_selector="i")
    site["/list"] = page(range(23, 10, -1))
    app.crawl()
    assert (hook.numbers(), len(app.titles())) == ([21, 22, 23], 13)


def test_amendments_and_withdrawals_are_recorded(app, site, hook):
    begin(app, site, hook, track_changes=True, fields='{"room": "b"}')
    versions = [window(21).replace("20</a>", f"20</a><b>{room}</b>") for room in ("A1", "B2")]
    for site["/list"] in (*versions, page([21, 20, 18, 17, 16]), page([21, 20, 18, 17, 16])):
        app.crawl()
    assert app.column("SELECT count(withdrawn_at) FROM listings") == [1]
    site["/list"] = window(22)
    app.crawl()
    changes = """SELECT title, kind, field, old_value, new_value
        FROM item_changes c JOIN title_and_url t ON t.id = item_id ORDER BY c.id"""
    assert app.sql(changes) == [
        ("Notice 20", "changed", "room", None, "A1"),
        ("Notice 20", "changed", "room", "A1", "B2"),
        ("Notice 20", "changed", "room", "B2", None),
        ("Notice 19", "withdrawn", None, None, None),
        ("Notice 19", "restored", None, None, None),
    ]
    assert app.column("SELECT count(withdrawn_at) FROM listings") == [0]


def test_a_field_that_stops_being_readable_is_told_and_keeps_its_values(lite, site, hook):
    rule = begin(lite, site, hook, fields='{"day": "i"}', date_selector=None)
    site["/list"] = window(22).replace("i>", "em>").replace("lem>", "li>")
    lite.crawl()
    assert lite.health(rule) == ("degraded", "the field 'day' can't be read any more")
    fields = lite.column("SELECT fields FROM title_and_url ORDER BY id DESC LIMIT 2")
    assert list(map(json.loads, fields)) == [{"day": None}, {"day": "2024-01-22"}]


def test_status_shows_the_end_of_a_back_off_in_the_users_zone(lite, site):
    site["/list"] = board(1)
    lite.add_rule(site.url())
    lite.add_rule(site.url("/gone"))
    for _ in range(3):
        lite.crawl(status=3)
    lite.env["RULECRAWLER_TIMEZONE"] = "Asia/Shanghai"
    heading, row, summary = lite.run("status", "--problems", status=3).stdout.splitlines()
    assert "(Asia/Shanghai)" in heading
    assert ("the page is gone; 3 runs in a row; it is left alone until" in row, " CST " in row) == (True, True)
    assert summary == "2 rules: 1 broken, 1 ok."


def test_merge_makes_one_item_of_those_stored_again_and_spares_a_title_that_recurs(app, site, hook):
    rule = begin(app, site, hook)

    def stored_by_the_last_release(number, link, at):
        values = {"title": f"Notice {number}", "delivery_date": f"2024-01-{number + 1}", "url": site.url(link)}
        item = app.insert("title_and_url", app_name="Site", found_by=rule, **values)
        app.sql("INSERT INTO listings (rule_id, item_id, first_seen) VALUES (:r, :i, :at)", r=rule, i=item, at=at)

    stored_by_the_last_release(16, "/n/90.htm", "2099-01-01 00:00:00")
    for number in range(17, 22):
        stored_by_the_last_release(number, f"/content/{number}.htm", "2099-02-01 00:00:00")
    app.crawl()
    before = app.column("SELECT id FROM title_and_url WHERE url LIKE '%/n/%' ORDER BY id")
    assert "5 notices stored more than once" in app.run("merge").stdout
    assert len(json.loads(app.run("merge", "--apply", "--json").stdout)) == 5
    assert app.column("SELECT id FROM title_and_url ORDER BY id") == before
    assert app.column("SELECT url FROM title_and_url WHERE title = 'Notice 21'") == [site.url("/content/21.htm")]
    site["/list"] = window(22, link="/content/{}.htm")
    app.crawl()
    assert (hook.numbers(), app.run("merge").stdout) == ([21, 22], "No notice is stored twice.\n")
