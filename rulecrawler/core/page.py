"""A fetched, saved or archived page, as plain data."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding, read_bom

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.text.clean import with_plain_mail_addresses

_SIGNATURES = {
    b"%PDF-": "a PDF file",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"GIF87a": "a GIF image",
    b"GIF89a": "a GIF image",
    b"PK\x03\x04": "a ZIP archive or an Office document",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"Rar!\x1a": "a RAR archive",
    b"\x1f\x8b": "gzip data",
}
_BINARY_BYTE = re.compile(b"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_MARKUP = re.compile(rb"(?i)<(?:!doctype|html|head|body|div|table|ul|a href)")
_TAG = re.compile(r"<(?:[a-zA-Z][\w:-]*[\s/>]|!)")
_TEXT_TYPE = re.compile(r"text/.*|.*[/+](?:x?html|xml|json|javascript)")
_VAGUE_TYPES = ("", "application/octet-stream")


def media_type(content_type: str | None) -> str:
    return (content_type or "").partition(";")[0].strip().lower()


def is_text_type(content_type: str | None) -> bool:
    return not media_type(content_type) or bool(_TEXT_TYPE.fullmatch(media_type(content_type)))


def non_text_kind(head: bytes, content_type: str | None) -> str | None:
    """What a body is if it is no page, by its first bytes and then by its declared type: `a PDF file`, `video/mp4`."""
    declared, is_utf16 = media_type(content_type), (http_content_type_encoding(content_type) or "").startswith("utf-16")
    kind = None if is_utf16 else binary_kind(head)
    if is_text_type(declared):
        return kind
    if kind:
        return f"{kind} ({declared})"
    return None if _MARKUP.search(head[:1024]) or (head and declared in _VAGUE_TYPES) else declared


def binary_kind(body: bytes) -> str | None:
    """What a body is, judged by its first bytes, if it is not text."""
    head = body[:1024]
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature):
            return kind
    strays = len(_BINARY_BYTE.findall(head))
    if strays > max(8, len(head) // 20) and not read_bom(head)[0] and not _MARKUP.search(head):
        return "binary data"
    return None


class Hop(NamedTuple):
    """An address that sent us on, and its status: a redirect's, or 200 for a refresh."""

    url: str
    status: int


@dataclass
class Page:
    url: str  # the final one, after redirects
    body: bytes
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)  # names in lower case
    forced_encoding: str | None = None  # a rule's `encoding`
    request_headers: Mapping[str, str] = field(default_factory=dict)
    hops: tuple[Hop, ...] = ()  # on the way here, from the address that was asked for

    @property
    def text(self) -> str:
        return self._decoded[1]

    @property
    def encoding(self) -> str:
        return self._decoded[0]

    @property
    def encoding_source(self) -> str:
        if read_bom(self.body)[0]:
            return "byte order mark"
        if self.forced_encoding:
            return "given"
        if http_content_type_encoding(self.headers.get("content-type")):
            return "Content-Type header"
        return "declared in the page" if html_body_declared_encoding(self.body) else "guessed"

    @property
    def is_plain_text(self) -> bool:
        """Whether it is JSON or prose, in which `<` is a character like any other."""
        start, declared = self.text[:4096].lstrip(), media_type(self.headers.get("content-type"))
        if start.startswith("<"):
            return False
        is_json = start.startswith(('{"', "[{", '["')) or (start.startswith(("{", "[")) and start[1:2].isspace())
        return is_json or declared in ("text/plain", "text/csv") or not (declared == "text/html" or _TAG.search(start))

    @property
    def summary(self) -> str:
        """As messages quote it: `200, 31 kB`."""
        size = len(self.body)
        return f"{self.status}, {size} B" if size < 1000 else f"{self.status}, {size / 1000:,.0f} kB"

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        label = f"text/html; charset={self.forced_encoding}" if self.forced_encoding else None
        label = label or self.headers.get("content-type")
        kind = binary_kind(self.body)
        if kind and not (http_content_type_encoding(label) or "").startswith("utf-16"):
            raise RunFailure(Status.NOT_TEXT, f"the page is {kind}, not text ({self.summary})")
        encoding, text = html_to_unicode(label, self.body)
        return encoding, with_plain_mail_addresses(text.replace("\0", ""))
