"""A small site in one of several languages: a home page with a teaser, a board, and another section like it."""

import datetime as dt
from typing import NamedTuple

from tests.support.web import Reply

PER_PAGE = 10


class Language(NamedTuple):
    site: str
    board: str
    other: str
    home: str
    more: str
    next: str
    closed: str
    latest: str
    title: str


ENGLISH = Language("Oakford", "Public notices", "Sport", "Home", "More", "Next", "Sorry", "Latest", "Works on road {}")
CHINESE = Language(
    "江南学院", "通知公告", "学院新闻", "首页", "更多", "下一页", "暂停访问", "最新", "关于第{}号项目申报的通知"
)
# The product knows no word of this one.
WELSH = Language(
    "Tregaron", "Hysbysiadau", "Chwaraeon", "Hafan", "Mwy", "Nesaf", "Ar gau", "Diweddar", "Gwaith ffordd {}"
)
LANGUAGES = {"en": ENGLISH, "zh": CHINESE, "cy": WELSH}

LIST = ('<ul class="notices">{}</ul>', '<li><a href="{link}">{title}</a> <span>{day}</span></li>')
TABLE = (
    '<table id="all"><tr><th>#</th><th>@</th></tr>{}</table>',
    '<tr><td>{day}</td><td><a href="{link}">{title}</a></td></tr>',
)
BOX = ("{}", '<p><a href="{link}">{title}</a> <small>{day}</small></p>')
RULE = {"item_selector": "ul.notices > li", "date_selector": "span"}


class Town:
    """Its notices are numbered from 101, and the other section's from 501."""

    def __init__(self, language=ENGLISH, newest=125):
        self.words, self.newest = language, newest
        self.path, self.look, self.link = "/notices/list.htm", LIST, "/notices/{}.htm"
        self.is_dated, self.has_pager = True, True
        self.answers = {}  # by path, in place of the usual page

    def numbers(self, count=PER_PAGE, skipped=0):
        return list(range(self.newest, 100, -1))[skipped : skipped + count]

    def titles(self, oldest):
        return sorted(self.words.title.format(n) for n in range(oldest, self.newest + 1))

    def rows(self, numbers, look=None):
        around, row = look or self.look
        days = (dt.date(2024, 1, 1) + dt.timedelta(n % 400 - 100) if self.is_dated else "" for n in numbers)
        cells = ({"link": self.link.format(n), "title": self.words.title.format(n)} for n in numbers)
        return around.format("".join(row.format(day=day, **cell) for day, cell in zip(days, cells, strict=True)))

    def page(self, heading, content="", side=""):
        words = self.words
        entries = [("/", words.home), ("/other/list.htm", words.other), (self.path, words.board)]
        menu = "".join(f'<li><a href="{path}">{name}</a></li>' for path, name in entries if path)
        return (
            f"<!doctype html><title>{heading} - {words.site}</title><div><ul>{menu}</ul></div>"
            f'<div id="a"><h1>{heading}</h1>{content}</div>{side}<div>{words.site}</div>'
        )

    def box(self, heading, numbers, more=None):
        link = f'<a href="{more}">{self.words.more}</a>' if more else ""
        return f'<div class="b"><h3>{heading}</h3>{link}{self.rows(numbers, BOX)}</div>'

    def board(self, number=1):
        has_next = self.has_pager and self.numbers(1, number * PER_PAGE)
        pager = f'<div><a class="next" href="?page={number + 1}">{self.words.next}</a></div>' if has_next else ""
        return self.page(self.words.board, self.rows(self.numbers(skipped=(number - 1) * PER_PAGE)) + pager)

    def answer(self, target):
        path, _, query = target.partition("?")
        others = range(510, 500, -1)
        if path in self.answers:
            return self.answers[path]
        if path == self.path:
            return self.board(int(query.removeprefix("page=") or 1))
        if path == "/":
            teaser = self.box(self.words.board, self.numbers(6), self.path) if self.path else ""
            return self.page(self.words.home, self.box(self.words.other, others[:6], "/other/list.htm") + teaser)
        if path == "/other/list.htm":
            return self.page(self.words.other, self.rows(others))
        return Reply(status=404)

    def served_by(self, site):
        site.pages = self
        return self

    def get(self, target, _default):
        """As `Site.pages`."""
        return self.answer(target)
