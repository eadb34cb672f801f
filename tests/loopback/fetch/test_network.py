"""Politeness rules, a rule's network options, and the address policy. Every address here is on loopback."""

from itertools import pairwise

from tests.support.postgres import free_port
from tests.support.web import Reply, board, redirect


def gaps(requests):
    return [later.started - earlier.started for earlier, later in pairwise(requests)]


def test_default_manners(lite, site):
    site["/robots.txt"], site["/list"] = "User-agent: *\nDisallow: /private", board(1)
    private = [lite.add_rule(site.url(f"/private/{n}")) for n in range(10)]
    lite.add_rule(site.url())
    lite.add_rule(site.url())
    lite.run("crawl", status=3)
    assert [request.path for request in site.log] == ["/robots.txt", "/list", "/list"]
    assert min(gaps(site.log)) > 0.8
    assert {lite.last_run(rule)[0] for rule in private} == {"blocked"}
    assert all("rulecrawler/" in request.headers["user-agent"] for request in site.log)


def test_scrapys_settings_change_the_manners(lite, site):
    site["/robots.txt"], site["/list"] = "User-agent: *\nDisallow: /", board(1)
    lite.add_rule(site.url())
    lite.crawl("-s", "ROBOTSTXT_OBEY=False", "-s", "USER_AGENT=mine")
    assert [(request.path, request.headers["user-agent"]) for request in site.log] == [("/list", "mine")]


def test_robots_txt_is_read_as_the_rfc_says(lite, new_site):
    closed = "User-agent: *\nDisallow: /\n"
    files = [
        (Reply(closed, 203), "blocked"),
        (Reply(closed, 404), "ok"),
        (Reply(closed, 503), "ok"),  # here we differ
        (redirect("/closed"), "blocked"),
        (f"\ufeff{closed}", "blocked"),
        ("User-agent: *\rDisallow: /\r", "blocked"),
        (b"# \xcd\xa8\xff\n" + closed.encode(), "blocked"),
        ("# padding\n" * 50_000 + closed, "blocked"),
        ("User-agent: crawler\nUser-agent: rule\nUser-agent: Mozilla\nUser-agent: rulecrawler2\nDisallow: /", "ok"),
        ("User-agent: RuleCrawler/1.0\nDisallow: /", "blocked"),
        (f"{closed}User-agent: rulecrawler\nDisallow: /private", "ok"),
        ("User-agent: rulecrawler\nDisallow: /a\n\nUser-agent: rulecrawler\nDisallow: /list", "blocked"),
        (f"{closed}Allow: /li*t$", "ok"),
        ("User-agent: *\nDisallow: /list\nAllow: /list", "ok"),
    ]
    rules = []
    for file, _ in files:
        site = new_site()
        site["/robots.txt"], site["/closed"], site["/list"] = file, closed, board(1)
        rules.append(lite.add_rule(site.url()))
    lite.crawl(status=3)
    assert [lite.last_run(rule)[0] for rule in rules] == [status for _, status in files]


def test_one_request_at_a_time_goes_to_a_host_even_by_way_of_other_hosts(lite, new_site):
    target = new_site()
    target["/list"] = lambda _: target.closing.wait(0.1) or board(1)
    for site in (new_site() for _ in range(4)):
        site["/list"] = redirect(target.url())
        lite.add_rule(site.url())
    lite.env["RULECRAWLER_ALLOW_NETWORKS"] = "127.0.1.0/24"
    lite.crawl()
    assert len(target.log) == 5
    assert all(later.started >= earlier.ended for earlier, later in pairwise(target.log))


def test_short_waits_are_sat_out(lite, new_site):
    delayed, busy = new_site(), new_site()
    delayed["/robots.txt"], delayed["/list"] = "User-agent: *\nCrawl-delay: 1", board(1)
    busy["/list"] = lambda _: board(2) if len(busy.asked()) > 1 else Reply("", 429, {"Retry-After": "1"})
    for site in (delayed, delayed, busy):
        lite.add_rule(site.url())
    lite.crawl()
    assert min(gaps(delayed.asked()) + gaps(busy.asked())) > 0.8


def test_a_long_retry_after_puts_the_host_off_to_a_later_run(app, site):
    site["/list"] = Reply("", 429, {"Retry-After": "3600"})
    first, second = app.add_rule(site.url()), app.add_rule(site.url())
    assert "1 rule put off" in app.crawl(status=3).stdout
    assert "2 rules put off" in app.crawl().stdout
    assert (len(site.asked()), app.statuses(second)) == (1, [])
    assert "429" in app.last_run(first)[1]


def test_a_long_crawl_delay_gives_each_run_the_rule_that_has_waited_longest(lite, site):
    site["/robots.txt"], site["/a"], site["/b"] = "User-agent: *\nCrawl-delay: 600", board(1), board(2)
    lite.add_rule(site.url("/a"))
    lite.add_rule(site.url("/b"))
    lite.crawl()
    lite.crawl()
    assert site.paths() == ["/a"]
    lite.sql("DELETE FROM host_waits")
    lite.crawl()
    assert site.paths() == ["/b"]


def test_a_dead_hosts_other_rules_fail_at_once(lite, site):
    site["/robots.txt"] = site["/list"] = lambda _: site.closing.wait() and None
    rules = [lite.add_rule(site.url()) for _ in range(5)]
    lite.crawl("-s", "DOWNLOAD_TIMEOUT=0.3", status=3)
    assert (len(site.log), "not tried" in lite.last_run(rules[-1])[1]) == (3, True)


def test_refreshes(lite, site):
    def refresh(content, number):
        return f"<meta http-equiv=refresh content='{content}'>{board(number)}"

    site["/self"], site["/named"], site["/late"] = refresh(1, 1), refresh("0;url=named", 2), refresh("60;url=x", 3)
    site["/noscript"] = f"<noscript><meta http-equiv=refresh content='0;url=x'></noscript>{board(4)}"
    site["/moved"], site["/new"] = refresh("0; URL=new", 9), board(5)
    for path in ("/self", "/named", "/late", "/noscript", "/moved"):
        lite.add_rule(site.url(path))
    lite.crawl()
    assert lite.titles() == [f"Notice {n}" for n in range(1, 6)]


def test_links_resolve_against_the_final_address(lite, site):
    site["/list"], site["/%CD%A8/list"] = redirect("/\xcd\xa8/list"), "<li><a href=1>A</a>"
    lite.add_rule(site.url())
    lite.crawl()
    assert lite.column("SELECT url FROM title_and_url") == [site.url("/%CD%A8/1")]


def test_a_cookie_that_a_redirect_sets_joins_the_rules_own(lite, site):
    site["/list"] = lambda r: board(1) if "b=2" in r.headers["cookie"] else redirect("/list", **{"Set-Cookie": "b=2"})
    lite.add_rule(site.url(), headers='{"cookie": "a=1"}')
    lite.crawl()
    assert [request.headers["cookie"] for request in site.asked()] == ["a=1", "a=1; b=2"]


def test_post(lite, site):
    site["/list"], site["/form"] = board(1), redirect("/list")
    lite.add_rule(site.url(), post_body='{"q": "通知"}')
    lite.add_rule(site.url(), post_body="<q/>", headers='{"content-type": "text/xml"}')
    lite.add_rule(site.url("/form"), post_body="a=1&b=2")
    lite.crawl()
    assert [(r.method, r.headers.get("content-type"), r.body.decode()) for r in site.asked()] == [
        ("POST", "application/json", '{"q": "通知"}'),
        ("POST", "text/xml", "<q/>"),
        ("POST", "application/x-www-form-urlencoded", "a=1&b=2"),
        ("GET", None, ""),
    ]


def test_proxies(lite, new_site):
    own, shared, direct = new_site(), new_site(), new_site()
    own["http://a.test/list"], shared["http://b.test/list"], direct["/list"] = board(1), board(2), board(3)
    lite.env |= {"http_proxy": shared.origin, "no_proxy": direct.host}
    lite.add_rule("http://a.test/list", proxy=own.origin.replace("//", "//ann:pw@"))
    rule = lite.add_rule("http://b.test/list")
    lite.add_rule(direct.url())
    lite.crawl()
    assert len(lite.titles()) == 3
    assert [(r.path, r.headers["proxy-authorization"]) for r in own.log] == [
        (f"http://a.test/{path}", "Basic YW5uOnB3") for path in ("robots.txt", "list")
    ]
    assert "Notice 2" in lite.run("test", rule).stdout


def test_a_page_cannot_lead_to_a_private_address(lite, site, new_site, tmp_path):
    private = new_site("127.0.0.1")
    private["/list"] = board(9)
    site["/redirect"], site["/file"] = redirect(private.url()), redirect(tmp_path.as_uri())
    site["/name"] = redirect(private.url().replace("127.0.0.1", "localhost"))
    site["/refresh"] = f"<meta http-equiv=refresh content='0;url={private.url()}'>"
    site["/next"] = board(1, more=f"<a class=next href={private.url()}>Next</a>")
    paths = "/redirect", "/file", "/name", "/refresh", "/next"
    rules = [lite.add_rule(site.url(path), next_page_selector="a.next") for path in paths]
    lite.crawl(status=3)
    assert [lite.last_run(rule)[0] for rule in rules] == ["blocked"] * 4 + ["partial"]
    assert (private.log, "RULECRAWLER_ALLOW_NETWORKS" in lite.last_run(rules[0])[1]) == ([], True)


def test_a_rules_open_connection_is_no_way_in_for_a_page(lite, site, new_site):
    private = new_site()
    private["/list"], private["/admin"] = board(1), board(9)
    site["/list"] = lambda _: site.closing.wait(0.5) or redirect(private.url("/admin"))
    own, stranger = lite.add_rule(private.url()), lite.add_rule(site.url())
    lite.crawl(status=3)
    assert (lite.statuses(own), lite.statuses(stranger), private.paths()) == (["ok"], ["blocked"], ["/list"])


def test_not_even_a_rule_may_name_a_link_local_address(lite, site, new_site, tmp_path):
    """No test may aim at a real one, so a module of the test's adds its server to the addresses that count as such."""
    cloud = new_site()
    cloud["/list"], site["/list"], site["/away"] = board(9), board(1), redirect(cloud.url())
    (tmp_path / "pretend.py").write_text(
        "import ipaddress\nfrom rulecrawler.core.urls import address_ranges\n"
        f"address_ranges._OTHER_METADATA += (ipaddress.ip_address('{cloud.host}'),)\nclass Extension: ..."
    )
    lite.env |= {"PYTHONPATH": str(tmp_path)}
    rules = [lite.add_rule(url) for url in (site.url(), cloud.url(), site.url("/away"))]
    rules += [lite.add_rule(site.url(), proxy=cloud.origin), lite.add_rule(cloud.url(), proxy=site.origin)]
    lite.crawl("-s", 'EXTENSIONS={"pretend.Extension": 0}', status=3)
    assert ([lite.last_run(rule)[0] for rule in rules], cloud.log) == (["ok", *["blocked"] * 4], [])


def test_a_rules_headers_go_to_its_own_host_only(lite, site, new_site):
    other = new_site()
    site["/list"], other["/list"], site["/back"] = redirect(other.url()), redirect(site.url("/back")), board(1)
    lite.add_rule(site.url(), headers='{"X-Key": "k", "Cookie": "a=1"}')
    lite.env["RULECRAWLER_ALLOW_NETWORKS"] = f"10.0.0.0/8, {other.host}"
    lite.crawl()
    assert all(request.headers["x-key"] == "k" for request in site.log)
    assert [{"x-key", "cookie"} & request.headers.keys() for request in other.log] == [set(), set()]


def test_a_machine_that_is_offline_blames_no_rule(app, site):
    port = free_port()
    rules = [app.add_rule(f"http://127.0.3.{n}:{port}/") for n in range(1, 6)]
    for _ in range(3):
        assert "offline" in app.crawl(status=1).stderr
    assert [app.statuses(rule) for rule in rules] == [["fetch_failed"] * 3] * 5
    assert {app.health(rule) for rule in rules} == {("new", None)}
    app.add_rule(site.url())  # an answer, even a 404, proves that the network is up
    assert "6 rules run" in app.crawl(status=3).stdout
