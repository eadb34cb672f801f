"""The words, arrows and names by which a pager leads to the next page."""

import re

from rulecrawler.core.page import Page
from rulecrawler.core.text.clean import text_of_html

NEXT_WORDS = re.compile(
    r"(?i)\W*((?:go to )?(?:the )?next(?: page| \d+| results)?|older(?: posts| entries| news| articles)?"
    r"|previous entries|下一?[页頁]|后一?页|次へ|次の?ページへ?|次の\d+件|다음(?: ?페이지)?|weiter|nächste(?: \w+)?"
    r"|ältere(?: beiträge| einträge)?|(?:page )?suivante?|(?:página )?siguiente|próxim[ao](?: página)?|seguinte"
    r"|(?:pagina )?successiv[ao]|avanti|volgende|następna|další|nästa|næste|neste|seuraava|sonraki"
    r"|следующая(?: страница)?|след|далее|дальше|впер[её]д|наступна)\W*"
)
LOAD_MORE = re.compile(r"(?i)\W*(?:load|show|view) more\b.{0,12}|加载更多|mehr laden|voir plus|показать ещ[её]")
ARROWS = (">", "›", "→", "▶", "❯")
DOUBLE_ARROWS = ("»", ">>")  # they often lead to the last page
NEXT_NAME = re.compile(r"(?i)(?:^|[-_]|page)next(?:$|[-_]|page)")  # of a class

_LATER_PAGE = re.compile(r"\W*(?:2|[尾末]页)\W*")
_CONTROL = re.compile(r"(?is)<(a|button)\b([^<>]{0,1000})>(.{0,300}?)</\1|<input\b([^<>]{0,1000})>")
_ATTRIBUTE = re.compile(r"""(?i)\b(title|alt|aria-label|value|rel|class)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_SECOND_PAGE = re.compile(r"(?i)page\w*=2\b")


def is_pager_label(text: str) -> bool:
    """Whether a link with this text leads to a further page."""
    return bool(NEXT_WORDS.fullmatch(text) or LOAD_MORE.fullmatch(text) or _LATER_PAGE.fullmatch(text))


def has_pager(page: Page) -> bool:
    """Whether the page seems to lead to a further one. It reads the source, so a crawl needs no tree for it."""
    for _, attributes, inside, of_input in _CONTROL.findall(page.text):
        if "disabled" in attributes + of_input:
            continue
        labels, names = [text_of_html(inside)], []
        for name, *value in _ATTRIBUTE.findall(attributes + inside + of_input):
            names += "".join(value).split() if name.lower() in ("rel", "class") else []
            labels += ["".join(value)] if name.lower() not in ("rel", "class") else []
        is_labelled = is_pager_label(labels[0]) or any(map(NEXT_WORDS.fullmatch, labels))
        is_signed = labels[0] in (*ARROWS, *DOUBLE_ARROWS)
        if is_labelled or is_signed or _SECOND_PAGE.search(attributes) or any(map(NEXT_NAME.search, names)):
            return True
    return False
