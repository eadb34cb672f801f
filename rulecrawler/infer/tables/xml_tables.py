"""Tables of records that have no layout, and those of XML in particular."""

import re
from collections import defaultdict
from collections.abc import Iterator

from rulecrawler.core.text.clean import clean, decode_attribute, text_of_html
from rulecrawler.core.urls.patterns import DOCUMENT_TYPES
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.tables.table import Column, Table, sample

Record = dict[str, str]  # a selector, and what it reads

MOST_MEMBERS = 200
_LONGEST_TEXT = 2000  # characters
_ADDRESS = re.compile(
    rf"(?i)(?:https?:)?//\S+|(?:https?:/|\.{{0,2}})/(?!Date\()\S*"
    rf"|(?:(?:https?:/|\.{{0,2}}|[\w.-]+)/[^<>]*|[\w.%-]+)\.(?:s?html?|php|aspx?|ashx|jsp|do|{DOCUMENT_TYPES})(?:\?\S*)?"
)
_NAMES_A_PICTURE = re.compile(r"(?i)im(?:a?g)|(?<!to)pic|photo|thumb|icon|avatar|cover|logo|enclosure")
_LINK_IN_MARKUP = r"""^.*?<a\s[^>]*?href=["']([^"']+)"""
_TEXT_OF_LINK = r"^.*?<a\s[^>]*>(.*?)</a>"
_CUT_OUT = 2  # a cost, on the scale of `steps`
_BARE_FILE_NAME = 100  # a cost that any real address beats, since the file's folder is unknown


def table_of(count: int, records: list[Record], row_expressions: dict[str, str]) -> Table:
    """`records` are a sample of the `count` rows."""
    table = Table(count, [], [], row_expressions=row_expressions)
    selectors = list(dict.fromkeys(selector for record in records for selector in record))[:MOST_MEMBERS]
    for place, selector in enumerate(selectors):
        values = [record.get(selector, "") for record in records]
        label = selector.removeprefix("json:").removeprefix("xpath:")
        column = Column(selector, label.count("."), values, "member", label=label, position=place / len(selectors))
        if not _are_mostly(values, _ADDRESS):
            table.texts.append(column.but(values=[text_of_html(value[:_LONGEST_TEXT]) for value in values]))
            if selector.startswith("json:"):
                _add_links_in_markup(table, column)
        elif not _NAMES_A_PICTURE.search(label):
            cost = column.cost + _BARE_FILE_NAME * are_bare_file_names(values)
            table.links.append(column.but(values=[clean(value) for value in values], cost=cost))
    return table


def are_bare_file_names(links: list[str]) -> bool:
    return not any("/" in link or "?" in link for link in links)


def _are_mostly(values: list[str], pattern: re.Pattern[str]) -> bool:
    return sum(bool(pattern.fullmatch(value[:_LONGEST_TEXT])) for value in values) * 2 > sum(map(bool, values))


def _add_links_in_markup(table: Table, column: Column) -> None:
    """A member that is a piece of HTML gives its first link, and that link's text."""
    links, texts = (
        [found[1] if (found := re.search(regex, value[:_LONGEST_TEXT], re.S)) else "" for value in column.values]
        for regex in (_LINK_IN_MARKUP, _TEXT_OF_LINK)
    )
    if any(links):
        cut = column.but(cost=column.cost + _CUT_OUT)
        table.links.append(cut.but(values=[decode_attribute(link) for link in links], regex=_LINK_IN_MARKUP))
        table.texts.append(cut.but(values=[text_of_html(text) for text in texts], regex=_TEXT_OF_LINK))


def xml_tables(root: Element) -> Iterator[Table]:
    alike: dict[str, list[Element]] = defaultdict(list)
    for element in root.iter("*"):
        if len(element) > 1 or len(element.attrib) > 1:
            alike[element.tag].append(element)
    for tag, rows in alike.items():
        if len(rows) > 1 or tag in ("item", "entry"):
            records = [_record(rows[place]) for place in sample(len(rows))]
            yield table_of(len(rows), records, {"item_selector": _css(tag)})


def _record(row: Element) -> Record:
    """The first match of a selector wins, as in a rule."""
    record = {f"xpath:@{name}": value for name, value in row.attrib.items()}
    for child in row[:MOST_MEMBERS]:
        if child.get("href") and child.get("rel", "alternate") == "alternate":
            selector = "xpath:link[not(@rel) or @rel='alternate']" if child.tag == "link" else _css(child.tag)
            record.setdefault(selector, child.get("href"))
        elif child.text and child.text.strip():
            is_first = next(row.iter(child.tag)) is child
            record.setdefault(_css(child.tag) if is_first else f"xpath:{child.tag}", child.text.strip())
    return record


def _css(tag: str) -> str:
    return tag.replace(".", r"\.")
