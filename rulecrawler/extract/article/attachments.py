"""The files that belong to a notice: those that its page links to, and those that it embeds."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.urls.parts import join
from rulecrawler.extract.article.article import Article, Document
from rulecrawler.extract.article.documents import READABLE, FileStatus
from rulecrawler.extract.article.error_pages import error_page_kind
from rulecrawler.extract.article.links import Link, file_name, links_in, without_repeats
from rulecrawler.extract.parse.links import Resolver
from rulecrawler.extract.parse.trees import Element
from rulecrawler.rules.rule import Rule

MOST_READ, MOST_LISTED = 30, 300  # files of one item

_END_OF_NAME = r"(?:[?&;#\s(（\[【)）\]】]|$)"
_DOCUMENT = re.compile(rf"(?i)\.(?:{READABLE}){_END_OF_NAME}")
# `.wps` and `.et` are not here: those are often DOC and XLS files.
_OTHER_FILE = re.compile(rf"(?i)\.(?:pptx?|odp|rtf|txt|csv|ofd|epub|rar|7z|t?gz|tar){_END_OF_NAME}")
_DOWNLOAD_SCRIPT = re.compile(r"(?i)(?:download|downfile|getfile|attachment)(?:file)?(?:\.\w+)?\?")
_VIEWER = re.compile(r"(?i)/g?view(?:er)?(?:\.\w+)?$")  # PDF.js and its kin, which get the file as a parameter
_FILE_PARAMETERS = ("file", "url", "src")
_EMBEDDED = "//*/@pdfsrc | //embed[@type='application/pdf']/@src | //object[@type='application/pdf']/@data"
# The site's own menus and footer, whose files are on every page. A side bar may well hold the notice's.
_BOILERPLATE = """(//nav | //footer | //*[@role='contentinfo' or @id='footer' or @class='footer'])
    [not(ancestor::article or ancestor::main)]"""


class Attached(NamedTuple):
    url: str
    name: str
    status: FileStatus = FileStatus.WAITING


def read_with_files(
    page: Page, now: dt.datetime, rule: Rule, listed_title: str, *, budget: Budget
) -> tuple[Article, list[Attached]]:
    """A page's article, and its files if the rule wants them. Raises RunFailure."""
    document = Document(page, budget)
    article = document.article(now, rule.content_selector, listed_title)
    if kind := error_page_kind(page, article.text, listed_title, document.lines):
        raise RunFailure(Status.FETCH_FAILED, f"the site gave {kind} in place of the notice")
    if not rule.fetch_attachments:
        return article, []
    resolver = Resolver(document.base, page.encoding)
    links = [*_linked(article, document.tree, resolver), *_embedded(document.tree, resolver)]
    files = without_repeats(link._replace(url=_file_behind(link.url)) for link in links)
    if len(files) > MOST_LISTED:
        article.notes.append(f"only the first {MOST_LISTED} attachments were listed")
    return article, _with_statuses(files[:MOST_LISTED])


def names_a_document(text: str) -> bool:
    """Whether an address or a link's text says that it is a file whose text can be read."""
    return bool(_DOCUMENT.search(text))


def _linked(article: Article, tree: Element, resolver: Resolver) -> Iterator[Link]:
    everywhere = Counter(link.url for link in links_in(tree, resolver))
    parts = set(tree.xpath(_BOILERPLATE))
    outermost = [part for part in parts if parts.isdisjoint(part.iterancestors())]
    in_boilerplate = Counter(link.url for part in outermost for link in links_in(part, resolver))
    for link in article.links:
        is_the_sites = 0 < in_boilerplate[link.url] == everywhere[link.url]
        if (link.attachment or _DOWNLOAD_SCRIPT.search(link.url)) and not is_the_sites:
            yield link


def _embedded(tree: Element, resolver: Resolver) -> Iterator[Link]:
    """Those whose address need not say what they are. A frame whose address does is among the page's links."""
    frames = filter(_is_viewer, tree.xpath("//iframe/@src", smart_strings=False))
    for written in [*tree.xpath(_EMBEDDED, smart_strings=False), *frames]:
        if url := resolver.resolve(written):
            yield Link(url, "", attachment=True)


def _is_viewer(address: str) -> bool:
    return "viewer.html?file=" in address


def _file_behind(url: str) -> str:
    """Without a fragment such as `#page=2`, and without the viewer around it."""
    url = url.partition("#")[0]
    parts = urlsplit(url)
    if _VIEWER.search(parts.path):
        parameters = parse_qs(parts.query)
        inner = next((parameters[name][0] for name in _FILE_PARAMETERS if name in parameters), "")
        if "/" in inner:  # a bare name is for a script that serves the file itself
            return join(url, inner) or url
    return url


def _with_statuses(files: list[Link]) -> list[Attached]:
    attached, room = [], MOST_READ
    for url, text, _ in files:
        if not names_a_document(url) and _OTHER_FILE.search(f"{file_name(url)} {text}"):
            status = FileStatus.UNSUPPORTED
        else:
            status = FileStatus.WAITING if room > 0 else FileStatus.TOO_MANY
            room -= 1
        attached.append(Attached(url, text or file_name(url), status))
    return attached
