"""A crawl seldom searches for garbage, so nothing that holds a page may wait for that search."""

from tests.support.web import Reply, board, redirect

COUNTER = """
import gc
from scrapy import signals
from scrapy.http import Response
from rulecrawler.core.page import Page

class Counter:
    @classmethod
    def from_crawler(cls, crawler):
        gc.disable()
        crawler.signals.connect(count, signals.spider_closed)
        return cls()

def count():
    print("kept:", sorted({one.url for one in gc.get_objects() if type(one) is Page or Response in type(one).__mro__}))
"""


def test_no_page_outlives_its_run_however_that_ends(lite, site, tmp_path):
    (tmp_path / "counter.py").write_text(COUNTER)
    lite.env["PYTHONPATH"] = str(tmp_path)
    answers = {
        "/good": board(1, 2, 3),
        "/empty": "<p>Nothing</p>",
        "/gone": Reply("Not here", 404),
        "/broken": Reply("Oops", 500),
        "/moved": redirect("/good"),
        "/binary": b"%PDF-1.4",
        "/paged": board(4, more='<a class="next" href="/gone">Next</a>'),
    }
    for path, answer in answers.items():
        site[path] = answer
        lite.add_rule(site.url(path), next_page_selector="a.next", read_all_pages=True, fetch_attachments=True)
    site["/item/1"] = '<h1>Notice 1</h1><p>The form is attached. <a href="/form.pdf">Form</a></p>'
    site["/item/2"], site["/form.pdf"] = Reply("Oops", 500), b"%PDF-1.4"
    done = lite.crawl("-s", 'EXTENSIONS={"counter.Counter": 0}', "-s", "RETRY_TIMES=1", status=3)
    assert site.asked("/form.pdf")
    assert done.stdout.splitlines()[0] == "kept: []"
