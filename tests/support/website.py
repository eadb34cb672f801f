"""A running `rulecrawler serve`, and items stored as a crawl stores them."""

import datetime as dt
import http.client
import json
import re
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from parsel import Selector

from rulecrawler.core.item import Item
from rulecrawler.core.urls.identity import url_identity
from rulecrawler.store.db.migrate import open_database
from rulecrawler.store.items.items import Finder, ItemList, look_up_lists, store_items
from rulecrawler.store.search.index import index_pending
from tests.support.product import wait_until

TODAY = dt.datetime.now(dt.UTC).date()


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    def css(self, selector):
        return Selector(text=self.text, type="html").css(selector)

    def texts(self, selector):
        return [" ".join(node.xpath("string()").get().split()) for node in self.css(selector)]

    def link(self, relation):
        return self.css(f"a[rel={relation}]::attr(href)").get()


class Website:
    def __init__(self, app, *command, as_program=False):
        command = command or ("serve", "--port", 0)
        if as_program:
            output, self.log = app.folder / "serve.out", app.folder / "serve.log"
            with output.open("w") as stdout, self.log.open("w") as stderr:
                self.process = app.start(*command, stdout=stdout, stderr=stderr)
        else:
            self.process = app.fork(*command)
            output, self.log = self.process.stdout, self.process.stderr
        self.printed = lambda: output.read_text("utf-8")
        serving = re.compile(r"Serving on (http://[^/]+)/")
        wait_until(lambda: serving.search(self.printed()) or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        self.origin = serving.search(self.printed())[1]

    def ask(self, path="/", headers=None, method="GET", **parameters):
        connection = http.client.HTTPConnection(urlsplit(self.origin).netloc, timeout=60)
        try:
            connection.request(method, path + (f"?{urlencode(parameters)}" if parameters else ""), None, headers or {})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, path="/", headers=None, **parameters):
        answer = self.ask(path, headers, **parameters)
        assert answer.status == 200, self.log.read_text()
        return answer

    def titles(self, path="/", **parameters):
        """Of all pages."""
        page = self.get(path, **parameters)
        following = page.link("next")
        return page.texts("a.title") + (self.titles(following) if following else [])

    def found(self, words, **parameters):
        return self.titles("/search", q=words, **parameters)

    def feed(self, **parameters):
        return json.loads(self.get("/feed.json", **parameters).body)["items"]


def add_section(app, site, area=None, **columns):
    return Finder(app.add_rule("http://board.test/list", app_name=site, info_area=area, **columns), site, area)


def store(app, finder, *items, news=False, hours_ago=0):
    """Each item is a title, or a title and its age in days; the first is on top. Returns the new ones' ids."""
    pairs = [(item, None) if isinstance(item, str) else item for item in items]
    listed = [
        Item(title, url, None if age is None else days_ago(age), url_identity(url))
        for title, age in pairs
        for url in [f"http://board.test/?{urlencode({'t': title})}"]
    ]
    with open_database(app.url) as database, database.writing() as session:
        now = dt.datetime.now(dt.UTC) - dt.timedelta(hours=hours_ago)
        [known] = look_up_lists(session, [(finder.rule_id, listed)])
        [stored] = store_items(session, [ItemList(finder, listed, known, range(len(listed)) if news else ())], now)
    return [stored.new[place] for place in sorted(stored.new)]


def days_ago(days):
    return TODAY - dt.timedelta(days)


def add_article(app, item_id, text, status="ok"):
    app.sql("INSERT INTO articles (item_id, status, text) VALUES (:id, :s, :text)", id=item_id, s=status, text=text)


def add_file(app, item_id, name, text):
    app.insert("attachments", item_id=item_id, url=f"http://board.test/{name}", name=name, status="ok", text=text)


def index(app):
    with open_database(app.url) as database, database.writing() as session:
        return index_pending(session)
