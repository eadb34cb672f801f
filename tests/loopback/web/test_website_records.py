"""Fields, amendments and attachments: on the website, in feeds and in the calendar."""

import datetime as dt
import json

import feedparser
import vobject

from tests.support.archives import article
from tests.support.documents import pdf
from tests.support.website import Website, add_article, add_file, add_section, index, store

FIELDS = json.dumps({"buyer": "b", "deadline": {"selector": "i", "type": "date"}})


def tenders(**deadlines):
    rows = (
        f'<li><a href="/{name}">{name} works</a> <b>Port, Ltd; <3</b> <i>{day}</i></li>'
        for name, day in deadlines.items()
    )
    return f"<ul>{''.join(rows)}</ul>"


def events(web, **parameters):
    """By their ids, as vobject reads them."""
    answer = web.get("/calendar.ics", **parameters)
    assert answer.headers["Content-Type"] == "text/calendar; charset=utf-8"
    return {event.uid.value: event for event in vobject.readOne(answer.text).contents.get("vevent", [])}


def atom(web):
    return {entry.id: entry for entry in feedparser.parse(web.get("/feed.atom").body).entries}


def with_fields(app, item_id, **fields):
    app.sql("UPDATE title_and_url SET fields = :fields WHERE id = :id", id=item_id, fields=json.dumps(fields))


def test_a_moved_deadline_and_a_withdrawal_show_everywhere(app, site):
    days = {"Quay": "2031-01-15", "Roof": "2031-01-20", "Road": "2031-01-25", "Park": "2031-01-30"}
    site["/list"] = tenders(**days)
    app.add_rule(site.url(), fields=FIELDS, track_changes=True)
    app.crawl()
    web = Website(app)
    assert web.get().texts(".fields dt, .fields dd")[:4] == ["buyer", "Port, Ltd; <3", "deadline", "2031-01-15"]
    old_events, old_entries = events(web, field="deadline"), atom(web)

    site["/list"] = tenders(Quay="2031-02-01", Road=days["Road"], Park=days["Park"])
    app.crawl()
    app.crawl()
    page = web.get()
    assert page.texts(".headline:has(.badge)") == ["Amended Quay works", "Withdrawn Roof works"]
    histories = [web.get(link).texts(".history p") for link in page.css("a.own::attr(href)").getall()]
    assert histories == [["deadline 2031-01-15 → 2031-02-01"], ["Taken off the site's list"]]

    new_events, new_entries = events(web, field="deadline"), atom(web)
    assert (new_events.keys(), new_entries.keys()) == (old_events.keys(), old_entries.keys())
    moved = [new for uid, new in new_events.items() if int(new.sequence.value) > int(old_events[uid].sequence.value)]
    assert [(event.summary.value, event.dtstart.value, event.status.value) for event in moved] == [
        ("deadline: Quay works", dt.date(2031, 2, 1), "CONFIRMED"),
        ("deadline: [Withdrawn] Roof works", dt.date(2031, 1, 20), "CANCELLED"),
    ]
    assert "buyer: Port, Ltd; <3" in moved[0].description.value
    updated = [new for key, new in new_entries.items() if new.updated > old_entries[key].updated]
    assert [entry.title for entry in updated] == ["Quay works", "[Withdrawn] Roof works"]
    assert "<p>buyer: Port, Ltd; &lt;3</p><p>deadline: 2031-02-01</p>" in updated[0].summary

    site["/list"] = tenders(**days | {"Quay": "2031-02-01"})
    app.crawl()
    assert web.get().texts(".withdrawn") == []
    assert {event.status.value for event in events(web).values()} == {"CONFIRMED"}


def test_an_old_item_comes_back_into_the_feed_when_it_is_amended(lite, site):
    days = {f"Lot{n}": "2031-01-15" for n in range(60)}
    site["/list"] = tenders(**days)
    lite.add_rule(site.url(), fields=FIELDS, track_changes=True)
    lite.crawl()
    for table in ("title_and_url", "listings"):
        lite.sql(f"UPDATE {table} SET first_seen = '2024-01-01 00:00:00'")
    web = Website(lite)
    assert len(web.feed(app="Site")) == 50
    site["/list"] = tenders(**days | {"Lot59": "2031-03-03"})
    lite.crawl()
    assert web.feed(app="Site")[50]["_rulecrawler"]["fields"]["deadline"] == "2031-03-03"


def test_the_calendar_takes_a_field_a_section_and_a_query(app):
    (quay,) = store(app, add_section(app, "Port", "Bids"), "Quay\nEND:VEVENT 码头" * 9)
    roof, odd = store(app, add_section(app, "Town"), "Roof", "Odd")
    with_fields(app, quay, deadline="2031-01-15", opening="2031-01-16", buyer="Harbour")
    with_fields(app, roof, deadline="2031-03-01", opening=None)
    with_fields(app, odd, deadline="2031-13-45", opening="9999-12-31")
    web = Website(app)

    def days(**parameters):
        return sorted(f"{event.dtstart.value:%m-%d}" for event in events(web, **parameters).values())

    assert days() == ["01-15", "01-16", "03-01"]
    assert days(field="deadline") == ["01-15", "03-01"]
    assert days(field="deadline", area="Bids") == days(field="deadline", q="harbour") == ["01-15"]
    assert (days(app="Town"), days(field="buyer")) == (["03-01"], [])
    (event,) = events(web, field="opening").values()
    assert event.summary.value == "opening: " + "Quay\nEND:VEVENT 码头" * 9
    assert (event.dtend.value, event.url.value[:18]) == (dt.date(2031, 1, 17), "http://board.test/")
    assert web.get(app="Town").css("a[type='text/calendar']::attr(href)").getall() == ["/calendar.ics?app=Town"]


def test_an_item_is_read_on_its_own_page_with_its_files(lite, site):
    site["/list"] = '<li><a href="/1">Hall</a>'
    site["/1"] = article(text='Bids are due soon. <a href="/plan.pdf">The plan</a> <a href="/scan.pdf">A scan</a>')
    site["/plan.pdf"], site["/scan.pdf"] = pdf("Removal of asbestos"), pdf("")
    lite.add_rule(site.url(), fetch_attachments=True)
    lite.crawl()
    web = Website(lite)
    own = web.get().css("a.own::attr(href)").get()
    page = web.get(own)
    assert "Bids are due soon." in page.texts(".text")[0]
    assert page.texts(".attachments li") == ["The plan", "A scan has no text; it may be a scan"]
    assert web.get(q="asbestos").texts(".snippet") == ["In the file The plan: Removal of asbestos"]
    (entry,) = web.feed(q="asbestos")
    assert entry["attachments"][0] == {
        "url": site.url("/plan.pdf"),
        "title": "The plan",
        "mime_type": "application/pdf",
    }
    assert f'<a href="{site.url("/plan.pdf")}">The plan</a>' in next(iter(atom(web).values())).summary
    lite.sql("UPDATE title_and_url SET hidden = TRUE")
    assert [web.ask(path).status for path in (own, f"/item/{2**64}", "/item/x")] == [404] * 3


def test_search_reads_fields_and_files_and_names_the_one_that_matched(app):
    (item,) = store(app, add_section(app, "A"), "Hall")
    with_fields(app, item, buyer="Harbour Board")
    add_article(app, item, "The roof leaks.")
    add_file(app, item, "terms.pdf", "Payment in May")
    add_file(app, item, "survey.pdf", "石棉清除 and the roof")
    web = Website(app)
    for _ in range(2):
        assert web.get(q="harbour").texts(".fields mark") == ["Harbour"]
        for words, file in {
            "石棉": ["survey.pdf"],
            "hall payments": ["terms.pdf"],
            "survey": ["survey.pdf"],
            "roof": [],
        }.items():
            page = web.get(q=words)
            assert (page.texts("a.title"), page.texts(".snippet .file")) == (["Hall"], file)
        assert web.found("buyer") == web.found('"may survey"') == []
        index(app)
    (hit,) = json.loads(app.run("search", "payment", "--json").stdout)
    assert (hit["matched_file"]["name"], hit["snippet"], hit["near"]) == ("terms.pdf", "Payment in May", False)
    app.sql("DELETE FROM attachments WHERE name = 'terms.pdf'")
    with_fields(app, item, buyer="Town")
    assert (web.found("payment"), web.found("harbour"), web.found("town")) == ([], [], ["Hall"])


def test_markup_in_a_record_stays_text(lite):
    markup = "<script>x</script>\"'><img src=x>"
    (item,) = store(lite, add_section(lite, "A"), markup)
    with_fields(lite, item, **{markup: markup})
    add_article(lite, item, markup)
    lite.insert("attachments", item_id=item, url="javascript:x", name=markup, status=markup, text=markup)
    lite.insert(
        "item_changes", item_id=item, rule_id=1, kind="changed", field=markup, old_value=markup, new_value=markup
    )
    web = Website(lite)
    for path in ("/", "/?q=img", f"/item/{item}"):
        page = web.get(path)
        assert (page.css("script, main img, [href^=javascript]"), page.texts("dt")) == ([], [markup])
    (entry,) = feedparser.parse(web.get("/feed.atom").body, sanitize_html=False).entries
    assert [live for live in ("<script", "<img", "javascript:") if live in entry.summary] == []
