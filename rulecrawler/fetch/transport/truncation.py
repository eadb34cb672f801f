"""A body whose framing is wrong is whole if its document is."""

import json
import re
import zlib

from rulecrawler.core import limits
from rulecrawler.fetch.transport.internals import decompress

_ZLIB_CODINGS = ("gzip", "x-gzip", "deflate")
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_TAIL = 4096  # bytes in which a document's end is looked for
_AFTERTHOUGHT = rb"\s|\0|<!--(?:(?!-->).)*+-->|<script(?:(?!</script>).)*+</script>"  # as counters append them
_END = re.compile(rb"(?:</html\s*>|</body\s*>|%%EOF)(?:" + _AFTERTHOUGHT + rb")*+\Z", re.I | re.S)
_XML_ROOT = re.compile(rb"\W{0,8}(?:\?xml[^<]*<(?:[?!][^<]*<)*([\w:.-]+)|(rss|feed)\b)")


def is_whole(status: int, body: bytes, coding: str = "") -> bool:
    """For a response that ended before its framing said it would. Only a 2xx is read for its body."""
    if not 200 <= status < 300:
        return True
    if coding in ("br", "zstd"):
        try:
            body = decompress(body, coding, limits.PAGE_BYTES) or b""
        except Exception:  # each library has its own error for data that is cut short
            return False
    return _is_whole_stream(body) if coding in _ZLIB_CODINGS else _is_whole_document(body)


def ends_html(data: bytes) -> bool:
    return data[-100:].rstrip().lower().endswith(b"</html>")


def _is_whole_stream(body: bytes) -> bool:
    stream = zlib.decompressobj(_GZIP_OR_ZLIB)
    try:
        stream.decompress(body, limits.PAGE_BYTES)
    except zlib.error:
        return False
    return stream.eof


def _is_whole_document(body: bytes) -> bool:
    """Whether HTML, XML, JSON or PDF goes on to its end."""
    tail = body[-_TAIL:]
    root = _XML_ROOT.match(body)
    if root and root[1] != b"html":
        return tail.rstrip().endswith(b"</%b>" % (root[1] or root[2]))
    if _END.search(tail):
        return True
    try:
        return isinstance(json.loads(body.decode("utf-8-sig", "replace"), strict=False), dict | list)
    except (ValueError, RecursionError):
        return False
