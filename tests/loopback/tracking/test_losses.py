"""Notices that could go missing, or stay wrong, while all looks well; and the end of each warning."""

import datetime as dt
import json

import pytest

from tests.support.hooks import Hook
from tests.support.web import Reply

TODAY = dt.datetime.now(dt.UTC).date()
WORKS = "Roof Quay Buoys Lights Fence Gate Crane Pier Ramp Shed Yard Wall Dock Road".split()


def day(ahead):
    return str(TODAY + dt.timedelta(ahead))


def rows(first, last):
    """Title, link and date. A higher number is a day newer."""
    step = 1 if last > first else -1
    return [(f"{WORKS[n]} works, lot {n}", f"/a/{100 + n}", day(n - 14)) for n in range(first, last + step, step)]


def entries(listed, tag="li"):
    cells = ((*row, "", "")[:4] for row in listed)
    return "".join(f'<{tag}><a href="{b}">{a}</a> <i>{c}</i> <b>{d}</b></{tag}>' for a, b, c, d in cells)


def page(body, heading="Notices"):
    body = body if isinstance(body, str) else f"<ul>{entries(body)}</ul>"
    return f"<title>{heading}</title><main><h1>{heading}</h1>{body}</main>"


def play(app, site, *pages, **columns):
    if not app.sql("SELECT id FROM rules"):
        app.add_rule(site.url(), **columns)
    for one in pages:
        site["/list"] = one if isinstance(one, Reply) else page(one)
        app.crawl(status=None)
    return sorted(
        (title, url.removeprefix(site.origin)) for title, url in app.sql("SELECT title, url FROM title_and_url")
    )


def cause(app):
    return app.sql("SELECT health, cause FROM rule_health")[0]


@pytest.mark.parametrize("link", ["/files/{}0{}.pdf", "/2026-12-0{}/report-{}.pdf", "/get?id={}0{}"])
def test_each_days_documents_under_the_same_titles_are_new(lite, site, link):
    days = [[(title, link.format(n, place)) for place, title in enumerate(WORKS[:3])] for n in (1, 2, 3)]
    assert play(lite, site, *days) == sorted(row for one in days for row in one)


def test_links_whose_form_settles_nothing_are_told_and_either_answer_ends_the_warning(lite, site):
    codes = iter("k3x9a b7qz2 m5wd8 z1pc4 h8re6 u2vn7 c9yt3 f4js5 w6lb1 q7gm2 e3ko8 r5ha9".split())
    days = [[(title, f"/get?f={next(codes)}") for title in WORKS[:3]] for _ in range(4)]
    assert (len(play(lite, site, *days[:2])), cause(lite)) == (3, ("degraded", "links_replaced"))
    lite.run("status", "--dismiss", 1)
    assert (len(play(lite, site, days[2])), cause(lite)) == (3, ("ok", None))
    lite.edit_rule(1, dedupe_by="url+title")
    assert (len(play(lite, site, days[2], days[3])), cause(lite)) == (6, ("ok", None))


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("Notice of a water cut", "List of candidates", 2),
        ("停水通知", "候选人名单", 2),
        ("Water cut", "Water is back", 1),
    ],
)
def test_an_undated_link_that_is_used_again_is_news_unless_the_titles_share_a_word(lite, site, first, second, count):
    rest = [row[:2] for row in rows(3, 1)]
    stored = play(lite, site, [(first, "/now.pdf"), *rest], [(second, "/now.pdf"), *rest])
    assert (len(stored) - len(rest), (second, "/now.pdf") in stored) == (count, True)


def test_rows_that_lead_to_parts_of_one_page_are_each_stored_once(app, site):
    cook, driver, nurse = ((f"Vacancy: {job}", f"/jobs#{job}", day(0)) for job in ("cook", "driver", "nurse"))
    days = [[cook], [driver, cook], [driver], [nurse], [nurse, cook]]
    stored = play(app, site, *(one + rows(3, 1) for one in days), date_selector="i")
    assert stored == sorted(row[:2] for row in [cook, driver, nurse, *rows(3, 1)])


def test_merge_keeps_namesakes_that_stood_on_the_page_together(lite, site):
    morning, evening = ([(title, f"/a/{n + at}", day(0)) for at, title in enumerate(WORKS[:2])] for n in (200, 300))
    stored = play(lite, site, rows(6, 1), morning + rows(6, 1), evening + morning + rows(6, 1), date_selector="i")
    lite.run("merge", "--apply")
    assert play(lite, site, rows(13, 7) + evening[:1]) == sorted(stored + [row[:2] for row in rows(13, 7)])
    lite.run("merge", "--apply")
    assert len(lite.titles()) == len(stored) + 7 == 17


@pytest.mark.parametrize(
    "pager", ["<a href=?s=9>Next</a>", "<a href=?s=9><img alt=Weiter></a>", "<button>Suivant »</button>"]
)
def test_an_oldest_first_board_with_a_pager_warns_until_that_is_dismissed(lite, site, pager):
    play(lite, site, f"<ul>{entries(rows(1, 8))}</ul>{pager}", date_selector="i")
    assert cause(lite) == ("degraded", "unread_pages")
    assert "rulecrawler status --dismiss 1" in lite.run("status", status=3).stdout
    lite.run("status", "--dismiss", 1)
    play(lite, site, f"<ul>{entries(rows(2, 9))}</ul>{pager}")
    assert cause(lite) == ("ok", None)


def test_a_row_that_goes_from_above_the_last_is_withdrawn(lite, site):
    listed = rows(4, 1)
    play(lite, site, listed, *[listed[:2] + listed[3:]] * 2, date_selector="i", track_changes=True)
    assert lite.column("SELECT title FROM shown_items WHERE withdrawn_at IS NOT NULL") == [listed[2][0]]


def test_a_wait_from_a_clock_that_was_far_ahead_stops_no_host(app, site):
    app.sql("INSERT INTO host_waits VALUES (:host, :until)", host=site.host, until=f"{day(365)} 00:00:00")
    assert len(play(app, site, rows(2, 1))) == 2


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        (day(45), day(45)),
        ("Postponed", None),
        (f"<s>{day(30)}</s> {day(50)}", day(50)),
        (f"{day(1)} to {day(9)}", day(9)),
    ],
)
def test_a_field_follows_the_page_without_track_changes(lite, site, cell, value):
    first, *rest = [(*row, day(30)) for row in rows(4, 1)]
    fields = '{"due": {"selector": "b", "type": "date"}}'
    play(lite, site, [first, *rest], [(*first[:3], cell), *rest], date_selector="i", fields=fields)
    [stored] = lite.column("SELECT fields FROM title_and_url WHERE title = :title", title=first[0])
    assert (json.loads(stored), lite.sql("SELECT * FROM item_changes")) == ({"due": value}, [])


@pytest.mark.parametrize("end", ["dismiss", "optional"])
def test_the_warning_of_a_missing_field_ends_and_another_cause_warns_again(app, site, end):
    play(app, site, [(*row, "Open") for row in rows(4, 1)], rows(4, 1), date_selector="i", fields='{"state": "b"}')
    assert (cause(app), app.column("SELECT DISTINCT fields FROM title_and_url")) == (
        ("degraded", "field_gone"),
        ['{"state": "Open"}'],
    )
    if end == "dismiss":
        assert app.run("status", "--dismiss", 1).stdout == "Rule 1 is ok.\n"
    else:
        app.edit_rule(1, fields='{"state": {"selector": "b", "optional": true}}')
    play(app, site, rows(5, 1))
    assert cause(app) == ("ok", None)
    play(app, site, [row[:2] for row in rows(6, 1)])
    assert cause(app) == ("degraded", "dates_gone")
    app.run("status", "--dismiss", 1)
    play(app, site, [row[:2] for row in rows(7, 1)])
    assert cause(app) == ("ok", None)


def test_a_stale_rule_can_be_dismissed_and_a_failing_one_cannot(app, site):
    play(app, site, rows(4, 1))
    [memory] = map(json.loads, app.column("SELECT memory FROM rule_state"))
    memory["history"]["news_at"] -= 500 * 86_400
    app.sql("UPDATE rule_state SET memory = :memory", memory=json.dumps(memory))
    play(app, site, rows(4, 1))
    assert cause(app) == ("stale", "no_news")
    app.run("status", "--dismiss", 1)
    play(app, site, rows(4, 1))
    assert cause(app) == ("ok", None)
    play(app, site, "<p>Nothing</p>")
    assert "only a warning" in app.run("status", "--dismiss", 1, status=1).stderr


def test_correcting_title_and_link_at_once_stores_nothing_again(lite, site):
    def table(listed):
        row = '<tr><td>No. {3}<td><a href="{1}">{0}</a><td><i>{2}</i><td><a class=f href="/f/{3}x">File</a>'
        return "<table>" + "".join(row.format(*one, WORKS.index(one[0].split()[0]) * 7) for one in listed)

    wrong = {"item_selector": "tr", "title_selector": "td", "url_selector": "a.f", "date_selector": "i"}
    play(lite, site, table(rows(6, 1)), **wrong)
    lite.edit_rule(1, title_selector="a", url_selector="a")
    assert play(lite, site, table(rows(7, 1))) == sorted(row[:2] for row in rows(7, 1))
    assert lite.column("SELECT title FROM title_and_url WHERE NOT backlog") == [rows(7, 7)[0][0]]


@pytest.mark.parametrize("fresh", [1, 3])
def test_auto_repair_takes_no_archive_below_the_current_notices(lite, site, fresh):
    now, past = entries(rows(10 + fresh, 11), "article"), entries(rows(10, 1), "p")
    redesign = f"<h2>Open</h2><div class=now>{now}</div><h2>Decided</h2><section>{past}</section>"
    stored = play(lite, site, rows(10, 1), redesign, date_selector="i", auto_repair=True)
    assert len(stored) == 10 + fresh or cause(lite)[0] == "broken"


@pytest.mark.parametrize("name", ["Notices archive", "Notices 2026"])
def test_auto_repair_takes_no_archive_on_another_page(lite, site, name):
    play(lite, site, rows(10, 1), date_selector="i", auto_repair=True)
    menu = f'<nav><a href="/">Home</a> <a href="/past">{name}</a> <a href="/news">Notices</a></nav>'
    site["/"], site["/past"], site["/news"] = menu, menu + page(rows(10, 1), name), menu + page(rows(13, 11))
    play(lite, site, *[Reply(status=404)] * 3)
    assert (lite.column("SELECT crawl_url FROM rules"), cause(lite)[0]) == ([site.url()], "broken")


def test_applying_an_untouched_file_keeps_a_repair(lite, site):
    play(lite, site, rows(10, 1), date_selector="i", auto_repair=True)
    lite.run("rules", "export", "rules.yaml")
    play(lite, site, f"<div class=cards>{entries(rows(11, 2), 'article')}</div>")
    lite.run("rules", "apply", "rules.yaml", status=None)
    assert len(play(lite, site, f"<div class=cards>{entries(rows(12, 3), 'article')}</div>")) == 12


def test_subscriptions_follow_a_renamed_site_and_section(app, site):
    play(app, site, rows(2, 1), info_area="News")
    hook = Hook(site)
    for names in ({"app_name": "Site"}, {"info_area": "News"}, {"app_name": "Site", "info_area": "News"}):
        app.insert("subscriptions", target=hook.target, **names)
    app.insert("subscriptions", target=hook.target, app_name="Another")
    app.edit_rule(1, app_name="Town", info_area="Notices")
    play(app, site, rows(3, 1))
    names = app.sql("SELECT app_name, info_area FROM subscriptions ORDER BY id")
    assert (names, len(hook.messages)) == (
        [("Town", None), (None, "Notices"), ("Town", "Notices"), ("Another", None)],
        3,
    )


def test_a_changes_subscription_matches_an_item_as_it_was(app, site):
    first, *rest = [(*row, "Open") for row in rows(3, 1)]
    play(app, site, [first, *rest], fields='{"state": "b"}', track_changes=True)
    hook = Hook(site)
    app.insert("subscriptions", target=hook.target, kind="changes", query="open")
    play(app, site, [(*first[:3], "Cancelled"), *rest], [(*first[:3], "Closed"), *rest])
    assert [change["new_value"] for message in hook.messages for change in message["changes"]] == ["Cancelled"]


def test_a_health_subscription_hears_of_a_broken_rules_new_cause(lite, site):
    hook = Hook(site)
    lite.insert("subscriptions", target=hook.target, kind="health")
    play(lite, site, rows(3, 1), "<p>Redesigned</p>", "<p>Redesigned</p>", Reply(status=404))
    assert ["gone" in message["message"] for message in hook.messages] == [False, True]


def test_a_headline_that_is_edited_with_its_slug_is_the_same_item(app, site):
    old, new = ("Roof works begin in May", "/a/4711-roof-works-begin-in-may", day(0)), "Roof works begin in June"
    found = play(app, site, [old, *rows(5, 1)], [(new, "/a/4711-roof-works-begin-in-june", day(0)), *rows(5, 1)])
    assert [title for title, url in found if "4711" in url] == [new]


def test_a_rule_that_reads_only_a_featured_box_learns_of_the_list_beside_it(lite, site):
    pages = [f"<ul class=top>{entries(rows(2, 0))}</ul><ol>{entries(rows(n, 3))}</ol>" for n in range(4, 14)]
    play(lite, site, *pages, item_selector=".top li", date_selector="i")
    assert lite.health(1)[0] == "degraded"


def test_rows_that_scroll_off_above_a_standing_box_are_not_withdrawn(lite, site):
    box = [("How to apply", "/a/7", day(-400)), ("Whom to ask", "/a/8", day(-200))]
    play(lite, site, *([*rows(n, n - 4), *box] for n in range(5, 10)), date_selector="i", track_changes=True)
    assert lite.sql("SELECT kind FROM item_changes") == []


def test_a_second_table_that_gives_no_items_raises_no_alarm(lite, site):
    listed = f"<ul>{entries(rows(9, 1))}</ul>"
    more = f'<p>See <a href="#below">the table further down</a></p><ol>{"<li>No link here</li>" * 30}</ol>'
    play(lite, site, *[listed] * 4, listed + more, date_selector="i")
    assert lite.health(1)[0] == "ok"
