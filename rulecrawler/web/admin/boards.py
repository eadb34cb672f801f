"""A site's boards, found from its home page and offered with tick boxes."""

from dataclasses import dataclass

from flask import Blueprint, Response, render_template, request

from rulecrawler.actions.add.page import AddOptions, Board
from rulecrawler.actions.add.picker import save_board
from rulecrawler.actions.add.site import SiteAdded, add_all
from rulecrawler.actions.discovery.attempt import Request
from rulecrawler.fetch.service import FetchService
from rulecrawler.store.db.connection import Database
from rulecrawler.web.admin.context import admin_context, given_text, go_to, now, t
from rulecrawler.web.admin.crawls import start_crawl
from rulecrawler.web.admin.picker import open_picker, picker_page_of, ticked_columns

routes = Blueprint("boards", __name__)


@dataclass
class _WalkProgress:
    pages: int = 0
    boards: int = 0

    def note(self, pages: int, boards: int) -> None:
        self.pages, self.boards = pages, boards

    def in_words(self) -> str:
        return t("Pages read: {pages}. Boards found: {boards}.", pages=self.pages, boards=self.boards)


def find_boards(asked: Request) -> Response:
    progress = _WalkProgress()

    def work(database: Database, service: FetchService) -> tuple[Request, SiteAdded]:
        options = AddOptions(dry_run=True, request=asked)
        return asked, add_all(database, service, asked["crawl_url"], options, now(), progress.note)

    doing = t("Looking through the site for its boards. This can take a minute…")
    job = admin_context().jobs.start("boards", doing, admin_context().fetching(work), progress=progress.in_words)
    return go_to(f"/admin/boards/{job.key}")


@routes.post("/picker/<key>/boards")
def boards_instead(key: str) -> Response:
    return find_boards(picker_page_of(key).request)


@routes.post("/boards/<key>/page")
def page_instead(key: str) -> Response:
    asked, _ = _site(key)
    return open_picker(asked)


@routes.get("/boards/<key>")
def offer(key: str) -> Response:
    return _page(key, 200)


@routes.post("/boards/<key>")
def save(key: str) -> Response:
    _, site = _site(key)
    rule_ids = []
    for number, found in enumerate(site.boards):
        if found.chosen and str(number) in request.form.getlist("board"):
            board = Board(found.url, given_text("app_name") or None, given_text(f"info_area-{number}") or None)
            if rule_id := save_board(admin_context().database, found, board, ticked_columns(), now()).rule_id:
                rule_ids.append(rule_id)
    if rule_ids:
        return start_crawl(rule_ids, are_new=True)
    return _page(key, 422, t("Nothing was saved: tick a board that has no rule yet."))


def _site(key: str) -> tuple[Request, SiteAdded]:
    return admin_context().jobs.result("boards", key)


def _page(key: str, status: int, problem: str = "") -> Response:
    asked, site = _site(key)
    if not any(board.page or board.existing for board in site.boards):
        return open_picker(asked)  # which says why the page can't be read
    return Response(render_template("admin/boards.html", key=key, site=site, problem=problem), status)
