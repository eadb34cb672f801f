"""A crawl with `fetch_attachments`."""

import json

from rulecrawler.store.db.migrate import open_database
from rulecrawler.store.items.article_status import TRIES, still_to_be_read
from tests.support.archives import article
from tests.support.documents import pdf, word, zipped
from tests.support.web import Reply, board


def publish(site, files):
    """One notice that links to the files."""
    site["/list"] = board(1)
    site["/item/1"] = article(text=" ".join(f'<a href="/{name}">{name}</a>' for name in files))
    for name, body in files.items():
        site[f"/{name}"] = body


def attachments(app, column="status"):
    return dict(app.sql(f"SELECT name, {column} FROM attachments"))


def is_awaited(app):
    with open_database(app.url) as database, database.reading() as session:
        return bool(still_to_be_read(session, app.column("SELECT id FROM title_and_url")))


def test_each_file_is_read_once_and_a_bad_one_costs_only_itself(app, site):
    files = {
        "bomb.docx": (zipped("word/document.xml", megabytes=110), "too_large"),
        "plan.pdf": (pdf("Removal of asbestos"), "ok"),
        "form.docx": (word("报销须凭发票"), "ok"),
        "scan.pdf": (pdf(""), "no_text"),
        "locked.pdf": (pdf("Secret", locked=True), "encrypted"),
        "cut.pdf": (pdf("Cut")[:60], "damaged"),
        "slides.pptx": (b"", "unsupported"),
    }
    publish(site, {name: body for name, (body, _) in files.items()})
    app.add_rule(site.url(), fetch_attachments=True)
    assert "6 attachments fetched (2 ok, " in app.crawl().stdout
    assert attachments(app) == {name: status for name, (_, status) in files.items()}
    assert site.asked("/plan.pdf")[0].headers["referer"] == site.url("/item/1")
    assert "/slides.pptx" not in site.paths()
    for words in ("asbestos", "发票"):
        assert [found["title"] for found in json.loads(app.run("search", words, "--json").stdout)] == ["Notice 1"]
    app.crawl()
    assert (site.paths(), is_awaited(app)) == (["/list"], False)


def test_an_items_own_link_may_be_the_document_and_is_read_again_like_an_article(app, site):
    site["/list"] = '<li><a href="/a.pdf">By name</a><li><a href="/get?id=2">By bytes</a><li><a href="/b.png">Map</a>'
    site["/a.pdf"], site["/get?id=2"], site["/b.png"] = pdf("Closes in May"), word("Lot 2"), b"\x89PNG"
    app.add_rule(site.url(), fetch_attachments=True, track_changes=True)
    app.crawl()
    assert attachments(app, "text") == {"a.pdf": "Closes in May", "By bytes": "Lot 2"}
    assert (app.column("SELECT status FROM articles"), len(site.asked("/a.pdf"))) == (["not_text"] * 3, 1)
    site["/a.pdf"], site["/get?id=2"] = pdf("Closes in June"), b"%PDF-cut"
    app.sql("UPDATE articles SET attempts = 0")
    app.crawl()
    assert attachments(app, "text") == {"a.pdf": "Closes in June", "By bytes": "Lot 2"}
    assert app.sql("SELECT field, old_value, new_value FROM item_changes") == [
        ("text", "Closes in May", "Closes in June")
    ]


def test_switching_it_on_fills_in_the_past_and_the_list_follows_the_article(lite, site):
    publish(site, {"old.pdf": pdf("Old"), "kept.pdf": pdf("Kept")})
    rule = lite.add_rule(site.url(), fetch_articles=True)
    lite.crawl()
    assert attachments(lite) == {}
    lite.edit_rule(rule, fetch_attachments=True)
    lite.crawl()
    publish(site, {"kept.pdf": pdf("Kept"), "new.pdf": pdf("New")})
    lite.sql("UPDATE articles SET attempts = 0")
    lite.crawl()
    assert (attachments(lite, "text"), len(site.asked("/kept.pdf"))) == ({"kept.pdf": "Kept", "new.pdf": "New"}, 2)


def test_a_file_that_fails_is_awaited_and_tried_a_few_times(lite, site):
    publish(site, {"plan.pdf": Reply(status=404)})
    lite.add_rule(site.url(), fetch_attachments=True)
    assert "1 attachment failed, such as that of item 1: fetch_failed: HTTP error 404" in lite.crawl().stdout
    assert is_awaited(lite)
    for _ in range(TRIES):
        lite.crawl()
    assert (len(site.asked("/plan.pdf")), is_awaited(lite)) == (TRIES, False)


def test_the_manners_limits_and_address_policy_are_the_crawls(lite, site, new_site):
    inner, big = new_site(), pdf("Big") + bytes(200_000)
    site["/robots.txt"] = "User-agent: *\nDisallow: /private"
    site["/list"] = '<li><a href="/item/1">Notice</a><li><a href="/own.pdf">Own</a>'
    links = f'<a href="/private.pdf">private</a> <a href="{inner.url("/a.pdf")}">inner</a> <a href="/big.pdf">big</a>'
    site["/item/1"], site["/big.pdf"], site["/own.pdf"] = article(text=links), big, big
    lite.add_rule(site.url(), fetch_attachments=True)
    lite.crawl("-s", "DOWNLOAD_MAXSIZE=100000")
    assert attachments(lite) == {"private": "blocked", "inner": "blocked", "big": "too_large", "own.pdf": "too_large"}
    assert (inner.log, site.asked("/private.pdf")) == ([], [])


def test_a_file_may_be_larger_than_a_page(lite, site):
    publish(site, {"plan.pdf": pdf("Plan").replace(b"%\xe2", b"%" + b"x" * 11_000_000, 1)})
    lite.add_rule(site.url(), fetch_attachments=True)
    lite.crawl()
    assert attachments(lite, "text") == {"plan.pdf": "Plan"}


def test_without_the_extra_files_are_listed_and_read_once_it_is_there(lite, site):
    publish(site, {"plan.pdf": pdf("Plan")})
    lite.add_rule(site.url(), fetch_attachments=True)
    hidden = "import sys; sys.modules['pypdfium2'] = None; from rulecrawler.cli import main; main()"
    crawl = lite.start("-c", hidden, "crawl", "--quiet", "-s", "DOWNLOAD_DELAY=0", program="python")
    assert "pip install '.[documents]'" in lite.finish(crawl).stdout
    assert (attachments(lite), site.asked("/plan.pdf"), is_awaited(lite)) == ({"plan.pdf": "no_reader"}, [], False)
    lite.crawl()
    assert attachments(lite) == {"plan.pdf": "ok"}
