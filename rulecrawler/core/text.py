"""From markup to one clean line of text."""

import html
import re
from html.entities import html5

BLOCKS = frozenset(
    "address article aside blockquote br caption center dd details div dl dt fieldset figcaption figure footer form "
    "h1 h2 h3 h4 h5 h6 header hr li main nav ol option p pre section summary table tbody td tfoot th thead "
    "tr ul".split()
)
NOT_TEXT = frozenset({"script", "style", "template"})

# Every branch may end at the end of the text, so that an unclosed construct is scanned once and not once per `<`.
_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)|<!\[CDATA\[|\]\]>|<[!?][^>]*+(?:>|\Z)"""
    r"""|</?([a-z][^\s/>]*+)(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?)*+(?:>|\Z)""",
    re.I | re.S,
)
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u200b\u2060\ufeff\ufffe\uffff\ud800-\udfff]")
_REFERENCE = re.compile(r"&(#\d{1,8};?|#[xX][0-9a-fA-F]{1,8};?|[A-Za-z0-9]+;?)(=?)")
_ELLIPSIS = re.compile(r"(?:\.{3}|…)$")
_HUGE_REFERENCE = re.compile(r"&#\d{9,};?")


def clean(text: str) -> str:
    """Without control and zero-width characters, and with every run of white space made one space."""
    if not text.isprintable():
        text = _INVISIBLE.sub("", text)
    return " ".join(text.split())


def text_of_html(source: str) -> str:
    """Tags go before entities are decoded, so that `&lt;b&gt;` stays text."""
    if "<" in source:
        source = _MARKUP.sub(lambda m: " " if m[2] and m[2].lower() in BLOCKS else "", source)
    if "&" in source:
        source = html.unescape(_HUGE_REFERENCE.sub("", source))
    return clean(source)


def decode_attribute(value: str) -> str:
    """Decode entities as in an attribute, where `&amp;` is `&` but a bare `&copy=2` stays."""

    def decoded(m: re.Match[str]) -> str:
        name, equals = m.groups()
        if name[0] == "#" or (name in html5 and (name[-1] == ";" or not equals)):
            return html.unescape(f"&{name}") + equals
        return m[0]

    return _REFERENCE.sub(decoded, value) if "&" in value else value


def completes(short: str, full: str) -> bool:
    """Whether `short` was cut off with an ellipsis, and `full` holds the rest."""
    if not _ELLIPSIS.search(short):
        return False
    stem = short.rstrip(".… \ufffd")  # a cut by bytes can leave half a character
    return full != short and full.startswith(stem) and len(full.rstrip(".…")) > len(stem)
