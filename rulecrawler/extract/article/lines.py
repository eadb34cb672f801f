"""A page's text as lines: one for each block, and for each row of a table."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

from rulecrawler.core.text.clean import BLOCKS, NOT_TEXT, clean
from rulecrawler.extract.parse.trees import Element, is_hidden

_UNSEEN = NOT_TEXT | {"head", "title", "noframes", "noembed", "noscript", "select", "svg", "button", "textarea"}
_RAISED = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")
_SMALLEST_PICTURE = 100  # pixels; a smaller one is an icon
_SHOWS_A_FILE = "self::*[@pdfsrc] | self::embed | self::object | self::video"


@dataclass
class Line:
    block: Element  # the innermost that holds it
    parts: list[str] = field(default_factory=list)
    slots: list[tuple[Element, str]] = field(default_factory=list)  # where they stand: an element's `text` or `tail`
    links: list[Element] = field(default_factory=list)
    images: list[Element] = field(default_factory=list)
    linked: int = 0  # characters
    text: str = ""

    @property
    def pictures(self) -> int:
        return sum(map(_may_be_content, self.images))

    def erase(self) -> None:
        for element, slot in self.slots:
            setattr(element, slot, None)
        for image in self.images:
            image.clear(keep_tail=True)


def is_shown(element: Element) -> bool:
    """A page that hides all of itself until a script has run is read whole."""
    return element.tag not in _UNSEEN and (not is_hidden(element) or _holds_the_page(element))


def _holds_the_page(element: Element) -> bool:
    return element.tag in ("html", "body", "main") or element.find(".//h1") is not None


def plain_lines(text: str) -> list[str]:
    return [line for line in map(clean, text.splitlines()) if line]


def visible_lines(top: Element, is_xml: bool = False) -> list[str]:
    return [line.text for line in lines_of(top, is_xml) if line.text]


def lines_of(top: Element, is_xml: bool = False) -> list[Line]:
    lines = list(_lines(top, is_xml))
    for line in lines:
        line.text = clean("".join(line.parts))
    return [line for line in lines if line.text or line.images]


def _lines(top: Element, is_xml: bool) -> Iterator[Line]:
    blocks, line = [top], Line(top)
    row = link = None
    preformatted = 0
    walk = etree.iterwalk(top, events=("start", "end"))
    for event, node in walk:
        starts = event == "start"
        if row is not None and node is not row:
            line.parts.append(" " if node.tag in BLOCKS else "")
        elif is_xml or node.tag in BLOCKS:
            yield line
            blocks = [*blocks, node] if starts else blocks[:-1]
            row, line = node if starts and _is_a_row(node) else None, Line(blocks[-1])
        if node.tag == "pre":
            preformatted += 1 if starts else -1
        if node.tag == "a" and node.get("href") is not None:
            link = node if starts else None
            line.links += [node] * starts
        if starts and (node.tag == "img" or (node.tag in ("div", "embed", "object") and node.xpath(_SHOWS_A_FILE))):
            line.images.append(node)
        if starts and (node.tag in _UNSEEN or node.tag == "iframe") and node is not top and not is_xml:
            walk.skip_subtree()
        elif text := node.text if starts else node is not top and node.tail:
            line.slots.append((node, "text" if starts else "tail"))
            line.linked += len(clean(text)) * (link is not None)
            first, *others = text.split("\n") if preformatted and row is None else [text]
            line.parts.append(first.translate(_RAISED) if starts and node.tag == "sup" else first)
            for other in others:
                yield line
                line = Line(blocks[-1], [other])
    yield line


def _is_a_row(element: Element) -> bool:
    """Of a table of data, as opposed to one that lays out the page."""
    if element.tag != "tr" or len(element) < 2 or element.find(".//table") is not None:
        return False
    return all(
        len(cell.findall(".//p")) + len(cell.findall(".//a")) + len(cell.findall(".//div")) < 12 for cell in element
    )


def _may_be_content(image: Element) -> bool:
    sizes = [int(size) for name in ("width", "height") if (size := image.get(name, "").removesuffix("px")).isdecimal()]
    address = f"{image.get('src', '')} {image.get('class', '')}".lower()
    is_ornament = (
        any(word in address for word in ("logo", "icon", "banner", ".gif", ".svg")) and "data-src" not in image.attrib
    )
    around = next(image.iterancestors("a"), None)
    leads_away = around is not None and not around.get("href", "").lower().endswith((".jpg", ".jpeg", ".png"))
    return not is_ornament and not leads_away and min(sizes, default=_SMALLEST_PICTURE) >= _SMALLEST_PICTURE
