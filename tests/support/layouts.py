"""List pages in the styles of real boards, courts, parliaments and blogs, made from items whose reading is known.

A layout is a row's template and what stands around the rows. In a row, `{t}` is the title, `{u}` the link, `{d}` the
date, `{n}` a number, `{cut}` the title cut short, `{s}` a summary, `{c}` a category and `{who}` a name.
"""

import datetime as dt
import random
import re
import zlib
from itertools import groupby
from typing import NamedTuple

from rulecrawler.core.page import Page
from tests.support.reading import LIST, NOW

ORIGIN = "http://site.test"
_WORDS = {
    "en": "council budget hearing river school transport review grant library housing safety annual public water plan",
    "de": "Förderung Schulen Landkreis Ausbau Polizei Kosten Verkehr Zukunft Hochschulen Pflege Wohnungsbau Stand",
    "ru": "университет конкурс студентов итоги заседание совета открытие выставки научная конференция приём города",
    "zh": "关于 开展 研究生 招生 考试 安排 项目 申报 实验室 安全 检查 学术 报告 评审 结果 公示 工作 会议",
    "ja": "令和 募集 について 開催 のお知らせ 委員会 結果 公表 事業 計画 変更 説明会 入札 情報",
}
_NAMES = "Alvarez Brandt Chen Dubois Eze Fischer Gupta Haddad Ito Jones Kowalski Lund Moreau Novak Okafor".split()
_CATEGORIES = {"zh": ["教务通知", "学术活动", "人事信息"], "ja": ["報道発表", "募集"]}


class Entry(NamedTuple):
    title: str
    url: str
    date: dt.date | None


class Layout(NamedTuple):
    around: str  # with {rows}
    row: str | tuple[str, ...]  # several take turns
    titles: str = "en"  # a language, "cases" or "meetings"
    count: int = 12
    link: str = "/news/{n}.html"
    monthly: str = "{rows}"  # around the rows of each month
    daily: str = "{rows}"
    pace: int = 4  # the most days between two items

    @property
    def language(self):
        return self.titles if self.titles in _WORDS else "en"


def phrase(language, seed, words=6):
    chosen = random.Random(seed).choices(_WORDS[language].split(), k=words)
    return "".join(chosen) if language in ("zh", "ja") else " ".join(chosen).capitalize()


def _title(kind, number):
    chance = random.Random(number)
    if kind == "cases":
        return chance.choice(["State v. {}", "{} v. {}", "In re Estate of {}"]).format(*chance.sample(_NAMES, 2))
    if kind == "meetings":
        return chance.choice(["Board Meeting", "Board Meeting", "Finance Committee"])
    return phrase(kind, number, chance.randint(4, 11))


def entries(layout, newer=0):
    """The page's items, newest first, after so many more have appeared."""
    rows = "".join(layout.row) + layout.monthly + layout.daily
    day, found = NOW.date(), {}
    for number in range(1040, 1000 - layout.count, -1):
        day -= dt.timedelta(random.Random(number).randint(0, layout.pace) if number <= 1000 else number % 2)
        url = ORIGIN + layout.link.format(n=number, d=day)
        found[number] = Entry(_title(layout.titles, number), url, day if "{d" in rows else None)
    return {number: found[number] for number in range(1000 + newer, 1000 + newer - layout.count, -1)}


def list_of(layout, newer=0):
    def row(number, entry):
        template = layout.row if isinstance(layout.row, str) else layout.row[number % len(layout.row)]
        room = 14 if layout.language in ("zh", "ja") else 45
        categories = _CATEGORIES.get(layout.language, ["Press releases", "Statements", "In the news"])
        return template.format(
            t=entry.title,
            u=entry.url.removeprefix(ORIGIN),
            d=entry.date,
            n=number,
            cut=entry.title if len(entry.title) <= room else entry.title[:room] + "...",
            s=phrase(layout.language, -number - 5000, 20 + number % 9) + ".",
            c=categories[number % len(categories)],
            who=", ".join(random.Random(-number).sample(_NAMES, 3)),
            earlier=entry.date and entry.date - dt.timedelta(30 + number * 37 % 200),
            later=entry.date and entry.date + dt.timedelta(number * 7 % 40),
        )

    def grouped(pairs, template, key, inner):
        groups = [list(group) for _, group in groupby(pairs, lambda pair: pair[1].date and key(pair[1].date))]
        return "".join(template.format(rows=inner(group), d=group[0][1].date) for group in groups)

    def days(pairs):
        return grouped(pairs, layout.daily, lambda day: day, lambda group: "\n".join(row(*pair) for pair in group))

    rows = grouped(entries(layout, newer).items(), layout.monthly, lambda day: day.month, days)
    return layout.around.replace("{rows}", rows)


def links(template, language, count, words, seed=0):
    day = dt.date(2023, 11, 20)
    return "".join(
        template.format(t=phrase(language, seed + n, words), n=seed + n, d=day - dt.timedelta(9 * n))
        for n in range(count)
    )


def surrounded(content, language="en", style="modern"):
    """With menus, a sidebar of other news and a footer: `modern` tags, telling `names`, or nameless `tables`."""
    menu = links('<li><a href="/section/{n}/">{t}</a></li>', language, 24, 2, 100)
    other = links('<li><a href="/story/{n}.html">{t}</a> <span>{d}</span></li>', language, 4, 5, 200)
    friends = links('<a href="http://partner{n}.test/">{t}</a> | ', language, 10, 3, 300)
    body = {
        "modern": f"<header><nav><ul>{menu}</ul></nav></header><main><h1>Notices</h1>{content}</main>"
        f"<aside><h2>Popular</h2><ul>{other}</ul></aside><footer>{friends}</footer>",
        "names": f'<div class="top"><ul class="nav">{menu}</ul></div><div class="wrap"><div class="left">'
        f'<ul class="hot">{other}</ul></div><div class="right">{content}</div></div><div class="bot">{friends}</div>',
        "tables": f"<table><tr><td><ul>{menu}</ul></td><td>{content}</td></tr></table><center>{friends}</center>",
    }[style]
    return f'<!doctype html><html lang="{language}"><title>Notices - Riverton College</title><body>{body}</body></html>'


def page_of(source, url=LIST):
    return Page(url, source.encode(), headers={"content-type": "text/html; charset=utf-8"})


def redesigned(source):
    """With other names for all classes and ids, and with lists and tables made of `div`."""

    def renamed(found):
        return f'{found[1]}="{" ".join(f"c{zlib.crc32(name.encode()):x}" for name in found[2].split())}"'

    source = re.sub(r'( class| id)="([^"]*)"', renamed, source)
    return re.sub(r"<(/?)(?:[uod]l|li|d[td]|table|thead|tbody|t[rdh]|article)\b", r"<\1div", source)


def _table(*headings):
    return "<table><tr>" + "".join(f"<th>{heading}</th>" for heading in headings) + "</tr>{rows}</table>"


def _cells(*cells):
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"


UL, DIV, TABLE = '<ul class="list">{rows}</ul>', '<div class="box">{rows}</div>', "<table>{rows}</table>"
LINK, US, LONG = '<a href="{u}">{t}</a>', "{d:%m/%d/%Y}", "{d:%B %d, %Y}"
PDF = "/opinions/{n}.pdf"

LAYOUTS = {
    # Boards of universities and governments
    "plain list": Layout(UL, f"<li>{LINK}<span>{{d}}</span></li>", "zh"),
    "no dates": Layout(UL, f"<li>{LINK}</li>", "zh"),
    "long list of short rows": Layout(UL, f"<li>{{d:%d.%m.%Y}} {LINK}</li>", "de", 300, pace=1),
    "three rows": Layout(UL, f"<li>{LINK}<span>{{d}}</span></li>", "zh", 3),
    "category link first": Layout(UL, f'<li><a href="/c/{{c}}">[{{c}}]</a>{LINK}<em>[{{d}}]</em></li>', "zh"),
    "cut titles": Layout(UL, '<li><span>{d:%m-%d}</span><a href="{u}" title="{t}">{cut}</a></li>', "zh"),
    "tooltip with more": Layout(
        UL, '<li><a href="{u}" title="文章标题：{t}&#10;作者：{who}&#10;更新时间：{d}">{t}</a>{d:%m-%d}</li>', "zh"
    ),
    "date inside the link": Layout(UL, '<li><a href="{u}"><span>{d}</span>{t}</a></li>', "zh"),
    "bullet inside the link": Layout(UL, '<li><a href="{u}" title="{t}"><i>·</i>{t}</a><b>{d}</b></li>', "zh"),
    "a table for each row": Layout(
        DIV, '<table width="100%">' + _cells('<img src="dot.gif">', LINK, "{d:%Y/%m/%d}") + "</table>", "zh"
    ),
    "tables in rows, with rules between": Layout(
        TABLE,
        _cells(f"<table>{_cells(LINK, '<div>{d}</div>')}</table>") + '<tr><td height="1"></td></tr>',
        "zh",
    ),
    "links and line breaks": Layout(DIV, f"·{LINK} <font>({{d}})</font><br>", "zh"),
    "date as text before the link": Layout("<p>{rows}</p>", f"{{d:%Y年%m月%d日}} {LINK}<br>", "ja"),
    "a list for each row": Layout(DIV, f'<ul><li class="a">{LINK}</li><li class="b">{{d}}</li></ul>', "zh"),
    "dates and titles take turns": Layout(UL, f'<li class="l">{LINK}</li><li class="r">{{d}}</li>', "zh"),
    "calendar leaf": Layout(
        UL,
        '<li><div class="leaf"><b>{d:%d}</b><i>{d:%Y.%m}</i></div><div><h3>' + LINK + "</h3>"
        '<p><a href="{u}">{s}</a></p><a href="{u}">[详细]</a></div></li>',
        "zh",
    ),
    "year below month and day": Layout(
        UL, '<li><a href="{u}"><div><p>{d:%m-%d}</p><p>{d:%Y}</p></div><div><p>{t}</p><p>{s}</p></div></a></li>', "zh"
    ),
    "day as loose text": Layout(UL, '<li><div class="d">{d:%d}<span>{d:%Y-%m}</span></div>' + LINK + "</li>", "zh"),
    "month in Chinese": Layout(
        UL, "<li><div><em>{d.day}</em><em>{d.month}月</em><em>{d:%Y}</em></div>" + LINK + "</li>", "zh"
    ),
    "picture cards": Layout(
        DIV,
        '<div class="c"><a href="{u}"><img src="/{n}.jpg" alt="{t}"></a><a href="{u}" class="h">{t}</a>'
        "<div>{s}</div><span>发布时间：{d} 10:20 浏览：{n}次</span></div>",
        "zh",
    ),
    "disclosure table": Layout(
        _table("序号", "索引号", "名称", "文号", "成文日期", "发布日期"),
        _cells("{n}", "0024/{d:%Y}-{n}", LINK, "政办发〔{d:%Y}〕{n}号", "{earlier}", "{d}"),
        "zh",
    ),
    "hidden details in each row": Layout(
        UL,
        f"<li>{LINK}<span>{{d}}</span>"
        '<div style="display:none"><ul><li>名称：{t}</li><li>{earlier}</li></ul></div></li>',
        "zh",
    ),
    "tender table": Layout(
        _table("类别", "项目名称", "采购单位", "发布时间", "截止时间"),
        _cells('<a href="/c/{c}">{c}</a>', LINK, "{who}", "{d}", "{later}"),
        "zh",
    ),
    "row opens a window": Layout(
        TABLE, "<tr onclick=\"window.open('{u}')\"><td>{t}</td><td>{d}</td></tr>", "zh", link="/show.jsp?id={n}"
    ),
    "link calls a script": Layout(UL, "<li><a href=\"javascript:openWin('{u}')\">{t}</a>{d}</li>", "zh"),
    "rows wait in a script": Layout(
        '<div id="list"><script type="text/xml"><datastore><recordset>{rows}</recordset></datastore></script></div>',
        f"<record><![CDATA[\n<li>{LINK}<span>{{d}}</span></li>]]></record>",
        "zh",
    ),
    "unclosed tags": Layout(UL, f"<li><font color=red>{LINK}<span>{{d}}", "zh"),
    "marked as new now and then": Layout(
        UL,
        (
            f"<li>{LINK}<span>{{d}}</span></li>",
            '<li class="top"><span class="new">置顶</span><a href="{u}"><b>{t}</b></a><span>{d}</span></li>',
            f"<li>{LINK}<span>{{d}}</span></li>",
        ),
        "zh",
    ),
    "forum": Layout(
        TABLE,
        '<tbody id="thread_{n}"><tr><th><em>[<a href="/f?t={c}">{c}</a>]</em> <a href="{u}" class="xst">{t}</a></th>'
        '<td class="by"><a href="/u/{n}">{who}</a><em>{d.year}-{d.month}-{d.day}</em></td>'
        '<td><a href="{u}">{n}</a></td>'
        '<td class="by"><a href="/u/1{n}">{who}</a><em><a href="{u}#last">{later} 10:02</a></em></td></tr></tbody>',
        "zh",
    ),
    "definition list": Layout("<dl>{rows}</dl>", f"<dt>{{d:%Y年%m月%d日}}</dt><dd>{LINK}</dd>", "ja"),
    "definition list by day": Layout(
        "<dl>{rows}</dl>", f"<dd>{LINK}</dd>", "ja", daily="<dt>{d:%Y.%m.%d}</dt>{rows}", pace=1
    ),
    "label inside the link": Layout(
        UL, '<li><a href="{u}"><time>{d:%Y.%m.%d}</time><span class="l">{c}</span><span>{t}</span></a></li>', "ja"
    ),
    "a list for each day": Layout(
        DIV, f"<li>{LINK}</li>", "ja", daily="<h3>{d:%Y年%m月%d日}</h3><ul>{rows}</ul>", pace=1
    ),
    "year in the heading": Layout(
        DIV,
        f"<li>{{d.month}}月{{d.day}}日 {LINK}</li>",
        "ja",
        20,
        monthly="<h2>{d:%Y年%m月}</h2><ul>{rows}</ul>",
        pace=90,
    ),
    # Courts
    "number is the link": Layout(
        _table("Date", "Docket", "Case", "Panel"),
        _cells(US, '<a href="{u}">24-{n}</a>', "{t}", "{who}"),
        "cases",
        link=PDF,
    ),
    "number is the link, no headings": Layout(
        TABLE, _cells('<a href="{u}">24-{n}</a>', "{t}", US, "Appeal from the {c} court"), "cases", link=PDF
    ),
    "case and summary": Layout(
        _table("No.", "Parties", "Summary", "Argued", "Decided", ""),
        _cells("A-{n}", "{t}", "{s}", "{earlier:%m/%d/%Y}", US, '<a href="{u}">PDF</a>'),
        "cases",
        link=PDF,
    ),
    "docket and opinion links": Layout(
        _table("Docket", "Title", "Filed"), _cells('<a href="/docket?no={n}">S{n}</a>', LINK, US), "cases", link=PDF
    ),
    "file name is the link": Layout(
        _table("Opinion", "Docket sheet", "Pub date", "Short title"),
        _cells(
            '<a href="{u}">24a{n}p.06</a>',
            '<a href="/docket?no={n}">23-{n}</a>',
            "{d:%Y/%m/%d}",
            "{t}<br><span>District Court of {who}</span>",
        ),
        "cases",
        link=PDF,
    ),
    "two rows a case": Layout(
        TABLE, _cells(f"<b>{LINK}</b>", LONG) + '<tr><td colspan="2">{s}</td></tr>', "cases", link=PDF
    ),
    "a row heads each day": Layout(
        TABLE,
        _cells("{n}", LINK, "{who}"),
        "cases",
        link=PDF,
        daily=f'<tr><th colspan="3">{LONG}</th></tr>{{rows}}',
        pace=1,
    ),
    "a table for each day": Layout(
        DIV,
        _cells('<a href="{u}">{n}</a>', "{t}"),
        "cases",
        link=PDF,
        daily=f"<p><b>Opinions released {LONG}</b></p><table>{{rows}}</table>",
        pace=1,
    ),
    "caption holds the day": Layout(
        DIV, _cells("{n}", LINK), "cases", daily=f"<table><caption>{LONG}</caption>{{rows}}</table>", pace=1
    ),
    "panels by day": Layout(
        DIV,
        f'<div class="case"><p>{LINK}</p><p>{{s}}</p></div>',
        "cases",
        daily=f'<div class="panel"><div class="head"><a href="#p{{d}}">{LONG}</a></div>'
        '<div class="body">{rows}</div></div>',
        pace=1,
    ),
    "paragraphs by day": Layout(
        DIV, '<p><a href="{u}">{n}</a> - <i>{t}</i></p>', "cases", 20, PDF, daily=f"<h3>{LONG}</h3>{{rows}}", pace=1
    ),
    "rows in the table's head": Layout(
        "<table><thead>{rows}</table>",
        _cells(US, LINK, "{who}"),
        "cases",
        monthly="{rows}</thead><tbody>",
        pace=6,
    ),
    "labelled cards": Layout(
        DIV,
        '<div class="card"><div><strong>Case number:</strong> {n}</div><div class="name">{t}</div>'
        f"<div><strong>Date filed:</strong> {US}</div><div><strong>Judges:</strong> {{who}}</div>"
        '<a href="{u}">View opinion</a></div>',
        "cases",
        link=PDF,
    ),
    "some have a dissent": Layout(
        _table("Case", "Date", "Documents"),
        (
            _cells("{t}", US, '<a href="{u}">Opinion</a>'),
            _cells("{t}", US, '<a href="{u}">Opinion</a> <a href="/opinions/{n}d.pdf">Dissent</a>'),
        ),
        "cases",
        link=PDF,
    ),
    "icon links": Layout(
        _table("", "Style", "Released"),
        _cells('<a href="{u}"><img src="pdf.gif" alt="Download opinion {n} as a PDF file"></a>', "{t}", "{d:%d-%b-%Y}"),
        "cases",
        link=PDF,
    ),
    "text in the title's cell": Layout(
        TABLE,
        _cells(f"{LINK}<br>M{{n}}-COA-R3-CV<br>Authoring judge: {{who}}<br><p>{{s}}</p>", "{c}", "{d:%m/%d/%y}"),
        "cases",
        link=PDF,
    ),
    # Parliaments and councils
    "meetings": Layout(
        _table("Name", "Date", "Time", "Location", "Agenda"),
        _cells(
            '<a href="/body?name={t}">{t}</a>',
            US,
            "10:00 AM",
            "Council Chambers, 121 Main Street",
            '<a href="{u}">Agenda</a>',
        ),
        "meetings",
        link="/View.ashx?id={n}",
    ),
    "meetings with no headings": Layout(
        UL, f'<li><b>{{t}}</b> <span>{LONG}</span> <a href="{{u}}">Agenda</a></li>', "meetings", link=PDF, pace=20
    ),
    "events": Layout(
        DIV,
        '<div class="event"><div class="when"><span>{d:%b}</span><span>{d:%d}</span><span>{d:%Y}</span></div>'
        f"<h3>{LINK}</h3><address>City Hall, room {{n}}</address>"
        '<a href="/ical/{n}.ics">Add to my calendar</a></div>',
        "meetings",
    ),
    "printed papers": Layout(
        TABLE,
        '<tr><td colspan="3"><b>{t}</b></td></tr>'
        + _cells('<a href="{u}">17/{n}</a>', "Kleine Anfrage {who}", "{d:%d.%m.%Y}")
        + '<tr><td colspan="3"><hr></td></tr>',
        "de",
        link=PDF,
    ),
    "paper and later debate": Layout(
        DIV,
        '<div class="hit"><h2>{t}</h2><p>{s}</p><p>Drs <a href="{u}">19/{n}</a> Anfrage vom {d:%d.%m.%Y}, '
        'Urheber: {who}<br>PlPr <a href="/plenum/{n}">19/7</a> vom {later:%d.%m.%Y}</p></div>',
        "de",
        link=PDF,
    ),
    "press table": Layout(
        '<table class="recordList">{rows}</table>',
        '<tr><td class="recordListDate">{d:%m/%d/%y}</td><td class="recordListTitle">'
        + LINK
        + "</td><td>{c}</td></tr>",
        monthly='<tr><td colspan="3"><h3><a href="/news?month={d:%m}">{d:%B %Y}</a></h3></td></tr>{rows}',
        pace=9,
    ),
    "flat headings": Layout(
        DIV, f'<h3>{LINK}</h3><span class="date">{LONG}</span><p>{{s}} <a href="{{u}}">Read more</a></p><hr>'
    ),
    "flat, date first": Layout(DIV, f'<p class="date">{LONG}</p><h3>{LINK}</h3><p>{{s}}</p>'),
    "flat, no classes": Layout(DIV, f"<p>{LONG}</p><p>{LINK}</p>"),
    "flat, link apart": Layout(DIV, f'<h2>{{t}}</h2><p><em>{LONG}</em></p><p>{{s}}</p><p><a href="{{u}}">More</a></p>'),
    "bold links and loose text": Layout(
        DIV,
        f'<a class="head" href="{{u}}">{{t}}</a><br><b>Washington, {LONG}</b> - {{s}} <a href="{{u}}">more</a><br><br>',
    ),
    # Blogs and content management systems
    "whole posts": Layout(
        DIV,
        f'<article id="post-{{n}}" class="post-{{n}} post"><header><h2>{LINK}</h2><time datetime="{{d}}T09:00:00">'
        '{d:%b %d}</time> by <a href="/author/{n}">{who}</a></header>'
        '<p>{s} <a href="http://a.test/{n}">{c} and more</a></p>'
        '<ul><li><a href="http://b.test/{n}">{s}</a></li><li><a href="http://c.test/{n}">{who}</a></li></ul>'
        '<footer><a href="/tag/{c}">{c}</a> <a href="{u}#comments">{n} comments</a></footer></article>',
        count=5,
    ),
    "posts under their day": Layout(
        DIV,
        f'<div class="post-outer"><div class="post"><h3 class="post-title">{LINK}</h3><div>{{s}}</div></div></div>',
        daily='<div class="date-outer"><h2 class="date-header">{d:%A, %B %d, %Y}</h2>'
        '<div class="posts">{rows}</div></div>',
        pace=2,
    ),
    "generated classes": Layout(
        '<div class="css-1x9a7qk">{rows}</div>',
        '<div class="css-8atqhb"><a class="css-k2j4h5" href="{u}"><div class="css-1l4w6pd">{c}</div>'
        '<div class="css-9mylee">{t}</div><div class="css-x7k2p1">{s}</div>'
        '<div class="css-3b2x1c">{d:%d %b %Y}</div></a></div>',
    ),
    "empty link over the card": Layout(
        DIV,
        f'<div class="card"><h3>{{t}}</h3><p>{{s}}</p><small>{LONG}</small>'
        '<a class="stretched" href="{u}"></a></div>',
    ),
    "heading for screen readers": Layout(
        DIV,
        f'<div class="card"><div class="title">{{t}}</div><span>{LONG}</span>'
        '<a href="{u}">Read more<span class="sr-only"> about {t}</span></a></div>',
    ),
    "sharing links": Layout(
        DIV,
        f'<div class="item"><div class="share"><a href="http://social.test/share?u={{u}}">Share {{t}}</a></div>'
        f"<strong>{LINK}</strong><div>{LONG}</div></div>",
    ),
    "published and updated": Layout(
        DIV,
        f"<section><h2>{LINK}</h2>"
        "<span>Updated {later:%d %B %Y}</span><span>Published {d:%d %B %Y}</span></section>",
    ),
    "grid of three": Layout(
        DIV,
        f'<div class="col-md-4"><h4>{LINK}</h4><p>{{d:%d/%m/%Y}}</p></div>',
        daily='<div class="row">{rows}</div>',
        pace=1,
    ),
    "date only in the link": Layout(UL, f"<li>{LINK}<!-- {{d}} --></li>", link="/{d:%Y/%m/%d}/story-{n}/"),
    "time and date apart": Layout(
        DIV,
        f'<div class="n"><span>10:{{d:%d}}</span><span>{{d:%d.%m.%y}}</span><div>{LINK}</div><p>{{s}}</p></div>',
        "ru",
    ),
    "numbered results": Layout(
        '<ol class="results">{rows}</ol>',
        f'<li><h3>{LINK}</h3><cite><a href="{{u}}">site.test{{u}}</a></cite><p>{{d:%b %d, %Y}} — {{s}}</p></li>',
    ),
    "directory index": Layout(
        '<pre><a href="?C=N">Name</a> <a href="?C=M">Last modified</a><hr>'
        '<a href="../">Parent Directory</a>\n{rows}</pre>',
        LINK + "   {d:%d-%b-%Y} 10:15   {n}K\n",
    ),
}
