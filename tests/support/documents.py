"""Small PDF and DOCX files."""

import zipfile
from io import BytesIO

import docx

_LATIN = b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"
_CHINESE = b"""<< /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts [
    << /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light
       /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> >>] >>"""
_LOCK = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <%s> /U <%s> >> /ID [<01> <01>]" % (b"1" * 64, b"2" * 64)


def pdf(*pages, locked=False):
    """Each page is its lines of text; one with none is like a scan. A locked file asks for a password."""
    kids = b" ".join(b"%d 0 R" % (5 + 2 * n) for n in range(len(pages)))
    tree = b"<< /Type /Pages /Kids [%s] /Count %d >>" % (kids, len(pages))
    objects = [b"<< /Type /Catalog /Pages 2 0 R >>", tree, _LATIN, _CHINESE]
    for text in pages:
        content = b"BT 14 TL 50 800 Td %s ET" % b" ".join(map(_shown, text.splitlines()))
        resources = b"/MediaBox [0 0 595 842] /Resources << /Font << /L 3 0 R /C 4 0 R >> >>"
        objects.append(b"<< /Type /Page /Parent 2 0 R %s /Contents %d 0 R >>" % (resources, len(objects) + 2))
        objects.append(b"<< /Length %d >>\nstream\n%s\nendstream" % (len(content), content))
    data, index = b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    trailer = b"trailer\n<< /Size %d /Root 1 0 R %s >>\n" % (len(objects) + 1, _LOCK if locked else b"")
    return data + index + trailer + b"startxref\n%d\n%%%%EOF\n" % len(data)


def _shown(line):
    font, encoding = (b"L", "ascii") if line.isascii() else (b"C", "utf-16-be")
    return b"/%s 10 Tf <%s> Tj T*" % (font, line.encode(encoding).hex().encode())


def word(text, cell=""):
    """A paragraph, and then a table of one cell."""
    document, file = docx.Document(), BytesIO()
    document.add_paragraph(text)
    document.add_table(1, 1).cell(0, 0).text = cell
    document.save(file)
    return file.getvalue()


def zipped(name, megabytes=0):
    """An archive of one part, which is nothing but spaces."""
    file = BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, archive.open(name, "w") as part:
        for _ in range(megabytes):
            part.write(b" " * 1_000_000)
    return file.getvalue()
