"""A body whose framing is wrong is whole if its document is."""

import json
import re
import zlib

from scrapy.http import Response

from rulecrawler.core import limits
from rulecrawler.fetch.internals import decompress

_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_TAIL = 2048  # bytes in which a document's end is looked for
_END = re.compile(rb"(?:</html\s*>|</body\s*>|%%EOF)(?:\s|\0|<!--(?:(?!-->).)*+-->)*+\Z", re.I | re.S)
_XML_ROOT = re.compile(rb"\W{0,8}(?:\?xml[^<]*<(?:[?!][^<]*<)*([\w:.-]+)|(rss|feed)\b)")


def is_whole(response: Response, most_bytes: int) -> bool:
    """For a response that ended before its framing said it would. Only a 2xx is read for its body."""
    if not 200 <= response.status < 300:
        return True
    coding = (response.headers.get("Content-Encoding") or b"").decode("latin-1").strip().lower()
    most_bytes = most_bytes or limits.PAGE_BYTES
    try:
        if coding in ("gzip", "x-gzip", "deflate"):
            stream = zlib.decompressobj(_GZIP_OR_ZLIB)
            stream.decompress(response.body, most_bytes)
            return stream.eof
        body = decompress(response.body, coding, most_bytes) if coding in ("br", "zstd") else response.body
    except Exception:  # each library has its own error for data that is cut short
        return False
    return is_whole_document(body or b"")


def is_whole_document(body: bytes) -> bool:
    """Whether HTML, XML, JSON or PDF goes on to its end."""
    tail = body[-_TAIL:]
    if root := _XML_ROOT.match(body):
        return tail.rstrip().endswith(b"</%b>" % (root[1] or root[2]))
    if _END.search(tail):
        return True
    try:
        return isinstance(json.loads(body.decode("utf-8-sig", "replace"), strict=False), dict | list)
    except (ValueError, RecursionError):
        return False
