"""From markup to one clean line of text."""

import html
import re
from collections.abc import Sequence
from html.entities import html5

from lxml.html.defs import tags as known_tags

BLOCKS = frozenset(
    "address article aside blockquote br caption center dd details div dl dt fieldset figcaption figure footer form "
    "h1 h2 h3 h4 h5 h6 header hr li main nav ol option p pre section summary table tbody td tfoot th thead "
    "tr ul".split()
)
NOT_TEXT = frozenset({"script", "style", "template"})
HTML_TAGS = known_tags | BLOCKS | frozenset("bdi blink mark marquee nobr rp rt rtc ruby svg template time wbr".split())

# Every branch may end at the end of the text, so that an unclosed construct is scanned once and not once per `<`.
_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)|<!\[CDATA\[|\]\]>|<[!?][^>]*+(?:>|\Z)"""
    r"""|</?([a-z][^\s/>]*+)(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?)*+(?:>|\Z)""",
    re.I | re.S,
)
# A `<`, with the tag that it starts if that is well-formed. Of attributes with no value, few are ever seen.
_OPENING = re.compile(
    r"""<(?:!--.*?(?:-->|\Z)|!\[CDATA\[|svg\b.*?(?:</svg>|\Z))|<(?:/?(?P<name>[a-z][\w:.-]*+)(?P<attributes>"""
    r"""(?:\s*+(?:[\w:-]++\s*+=\s*+(?:"[^"<]*+"?|'[^'<]*+'?|[^\s<>]*+)|hidden|nowrap|download|noshade))*+)"""
    r"""\s*+/?(?P<end>>|\Z))?""",
    re.I | re.S,
)
_CLOSING_TAG = re.compile(r"</([\w:.-]+)\s*>")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u200b\u202d\u202e\u2060\ufeff\ufffe\uffff\ud800-\udfff"
    "\ue000-\uf8ff\U000f0000-\U0010ffff]"  # for private use: the glyphs of icon fonts
)
_SURROGATE_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]")
_SURROGATE_REFERENCES = re.compile(r"(?:&#(?:5[5-7]\d{3}|xd[89a-f][0-9a-f]{2});){2,}", re.I)
_REFERENCE = re.compile(r"&(#\d{1,8};?|#[xX][0-9a-fA-F]{1,8};?|[A-Za-z0-9]+;?)(=?)")
_MASKED_ADDRESS = re.compile(r'<(a|span)\s[^<>]{0,500}data-cfemail="((?:[0-9a-f]{2})+)"[^<>]{0,500}>[^<>]{0,50}</\1>')
_HUGE_REFERENCE = re.compile(r"&#\d{9,};?")


def clean(text: str) -> str:
    """Without control, zero-width and private-use characters, and with every run of white space made one space."""
    if not text.isprintable():
        text = _INVISIBLE.sub("", text)
    return " ".join(text.split())


def text_of_html(source: str) -> str:
    """Tags go before entities are decoded, so that `&lt;b&gt;` stays text."""
    if "<" in source:
        source = _MARKUP.sub(lambda m: " " if m[2] and m[2].lower() in BLOCKS else "", source)
    if "&" in source:
        source = html.unescape(with_joined_references(_HUGE_REFERENCE.sub("", source)))
    return clean(source)


def with_only_html_tags(text: str, xml: str = "") -> str:
    """With each `<` escaped that starts none of HTML's own tags, nor one of the `xml` that the text was cut from."""
    closed = {name.lower() for name in _CLOSING_TAG.findall(text)}
    of_xml = set(_CLOSING_TAG.findall(xml))

    def is_markup(opening: re.Match[str]) -> bool:
        name, attributes = opening["name"], opening["attributes"]
        if not name:
            return opening[0] != "<"
        if not opening["end"] and not attributes:
            return False
        is_a_word = name.istitle() and len(name) > 2 and not attributes and name.lower() not in closed  # <Video>
        return name in of_xml or name == "o:p" or (name.lower() in HTML_TAGS and not is_a_word)

    return _OPENING.sub(lambda opening: opening[0] if is_markup(opening) else opening[0].replace("<", "&lt;"), text)


def with_joined_surrogates(text: str) -> str:
    """With each pair of UTF-16 halves made the one character that it stands for."""
    return _SURROGATE_PAIR.sub(lambda pair: pair[0].encode("utf-16", "surrogatepass").decode("utf-16"), text)


def with_joined_references(source: str) -> str:
    """With an emoji that is written as its two halves, `&#55357;&#56832;`, written as itself."""

    def joined(run: re.Match[str]) -> str:
        numbers = run[0].lower().replace("&#", "").split(";")[:-1]
        codes = (int(number[1:], 16) if number[0] == "x" else int(number) for number in numbers)
        return with_joined_surrogates("".join(map(chr, codes)))

    return _SURROGATE_REFERENCES.sub(joined, source) if "&#" in source else source


def decode_attribute(value: str) -> str:
    """Decode entities as in an attribute, where `&amp;` is `&` but a bare `&copy=2` stays."""

    def decoded(m: re.Match[str]) -> str:
        name, equals = m.groups()
        if name[0] == "#" or (name in html5 and (name[-1] == ";" or not equals)):
            return html.unescape(f"&{name}") + equals
        return m[0]

    return _REFERENCE.sub(decoded, value) if "&" in value else value


def with_plain_mail_addresses(source: str) -> str:
    """Cloudflare shows "[email protected]" for whatever has an @ in it, and keeps the text for its script."""

    def decoded(masked: re.Match[str]) -> str:
        key, *rest = bytes.fromhex(masked[2])
        return html.escape(bytes(byte ^ key for byte in rest).decode(errors="replace"))

    return _MASKED_ADDRESS.sub(decoded, source) if "data-cfemail" in source else source


def common_start(texts: Sequence[str]) -> str:
    """What they all begin with."""
    first, last = min(texts, default=""), max(texts, default="")
    length = next((place for place, letter in enumerate(first) if letter != last[place]), len(first))
    return first[:length]
