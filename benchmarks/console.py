"""How fast the console previews a page that it has fetched: a changed selector in Edit, and a click in the picker."""

import argparse
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from statistics import median
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from parsel import Selector

from benchmarks.boards import database
from tests.support.console import NAME, PASSWORD, serve_console
from tests.support.postgres import Postgres
from tests.support.product import Product
from tests.support.web import Site

MENU_LINKS = 300


def board(rows: int) -> str:
    """A portal's page: a large menu, and a table."""
    menu = "".join(f'<li class="entry"><a href="/section/{n}">Section {n}</a></li>' for n in range(MENU_LINKS))
    table = "".join(
        f'<tr><td><a href="/notice/{n}">Notice {n} about the works in the harbour</a></td>'
        f'<td class="buyer">Office {n % 7}</td><td class="date">2024-03-{28 - n % 28:02}</td></tr>'
        for n in range(rows)
    )
    return f'<title>Tenders - Port</title><nav><ul>{menu}</ul></nav><table class="list">{table}</table>'


class Editor:
    def __init__(self, origin: str) -> None:
        self._origin, self._browser = origin, build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self.path, self._token = "", ""
        self.open("/admin/login")
        self.open("/admin/login", name=NAME, password=PASSWORD)

    def open(self, path: str, **form: object) -> Selector:
        """Posts the form, if there is one, and waits for whatever work that starts."""
        body = urlencode(form | {"csrf_token": self._token}).encode() if form else None
        with self._browser.open(self._origin + path, body) as answer:
            page, status = Selector(answer.read().decode()), answer.status
        self.path = answer.url.removeprefix(self._origin)
        self._token = page.css("[name=csrf_token]::attr(value)").get() or self._token
        if status != 202:
            return page
        time.sleep(0.1)
        return self.open(path, **form) if self.path == path else self.open(self.path)

    def fetch(self, rule_id: int) -> None:
        """As the form does when it opens. urllib doesn't follow a POST's 307."""
        try:
            self.open(f"/admin/rules/{rule_id}/fetch", version=0)
        except OSError as redirect:
            assert getattr(redirect, "code", None) == 307


def report(name: str, preview: Callable[[int], Selector], rows: int, repeats: int) -> None:
    times = []
    for turn in range(repeats + 1):
        started = time.perf_counter()
        page = preview(turn)
        times.append(1000 * (time.perf_counter() - started))
        assert page.re_first(r"Items on this page: (\d+)") == str(rows)
    print(f"  {name}: median {median(times[1:]):.0f} ms, longest {max(times[1:]):.0f} ms", flush=True)


def measure(app: Product, editor: Editor, site: Site, rows: int, repeats: int) -> None:
    url = site.url(f"/list/{rows}")
    site[f"/list/{rows}"] = board(rows)
    print(f"{rows} rows, {len(board(rows)) / 1000:.0f} kB")
    editor.open("/admin/add", url=url)
    picker = editor.path
    cells = editor.open(f"{picker}/page").css("td.buyer::attr(data-n)").getall()
    report("a click", lambda turn: editor.open(picker, **{"field:buyer": cells[turn % rows]}), rows, repeats)
    rule_id = app.add_rule(url, item_selector="table.list tr", date_selector="td.date")
    app.crawl()
    editor.fetch(rule_id)
    path = f"/admin/rules/{rule_id}/preview"
    report("an edit", lambda turn: editor.open(path, title_selector=f"a, .other-{turn}"), rows, repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[30, 300])
    parser.add_argument("--repeats", type=int, default=50)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres()) if options.postgres else None
        app = stack.enter_context(database(postgres))
        site = stack.enter_context(closing(Site("127.0.1.1")))
        editor = Editor(serve_console(app).origin)
        for rows in options.rows:
            measure(app, editor, site, rows, options.repeats)


if __name__ == "__main__":
    main()
