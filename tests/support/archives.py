"""Article pages, and archives of them as crawlers write them."""

import gzip
import uuid
from io import BytesIO

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

PROSE = (
    "The council will resurface the road between the bridge and the old mill, starting on the first dry day of spring. "
    "Residents may park at the school while the work goes on, and the buses will take the upper road instead. "
    "Anyone who needs access for a delivery or for care should tell the site office a day ahead."
)


def article(title="Road works", text="", head="", more=""):
    """A page with a menu and a footer around some paragraphs."""
    return f"""<!DOCTYPE html><html><head><title>{title}</title>{head}</head><body>
        <nav><a href="/">Home</a> <a href="/contact">Contact the mayor</a></nav>
        <article><h1>{title}</h1><p>{PROSE}</p><p>{text}</p></article>{more}
        <footer>All rights reserved</footer></body></html>"""


def record(url, body, status="200 OK", headers=(), day="2014-04-28", kind="response", gzipped=False):
    """One WARC record. An archive is any number of them, one after another."""
    data, output = body.encode() if isinstance(body, str) else body, BytesIO()
    writer = WARCWriter(output, gzip=gzipped)
    fields = {"Content-Type": "text/html; charset=utf-8" if isinstance(body, str) else "text/html", **dict(headers)}
    http = StatusAndHeaders(status, list(fields.items()), protocol="HTTP/1.1")
    identity = uuid.uuid5(uuid.NAMESPACE_URL, f"{url} {day} {kind}")  # warcio's own is random
    warc_headers = {"WARC-Date": f"{day}T10:00:00Z", "WARC-Record-ID": f"<{identity.urn}>"}
    options = {"http_headers": http, "warc_headers_dict": warc_headers}
    writer.write_record(writer.create_warc_record(url, kind, BytesIO(data), len(data), **options))
    return output.getvalue()


def arc_records(pages, gzipped=False):
    """The records of an ARC file of version 1, its header first."""
    version = b"1 0 Tests\nURL IP-address Archive-date Content-type Archive-length\n"
    records = [b"filedesc://old.arc 0.0.0.0 20050101000000 text/plain %d\n%s\n" % (len(version), version)]
    for url, text in pages.items():
        answer = b"HTTP/1.0 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n" + text.encode()
        records.append(b"%s 192.0.2.1 20050101000000 text/html %d\n%s\n" % (url.encode(), len(answer), answer))
    return [gzip.compress(one, mtime=0) for one in records] if gzipped else records


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
