"""A view as a workbook or as CSV."""

from itertools import islice
from tempfile import TemporaryFile

from flask import Blueprint, Response, abort, send_file

from rulecrawler.actions.export.formats import WRITERS
from rulecrawler.store.queries.entries import load, ordered_keys, record
from rulecrawler.web.site.params import asked

MOST_ITEMS = 20_000
_CHUNK = 100
_MEDIA_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}

routes = Blueprint("exports", __name__)


@routes.get("/export.<any(csv, xlsx):kind>")
def export(kind: str) -> Response:
    """A view that is too large is refused, since nobody would notice that a file was cut short."""
    with asked() as (session, view):
        keys = list(islice(ordered_keys(session, view.scope, view.query, view.sort), MOST_ITEMS + 1))
        if len(keys) > MOST_ITEMS:
            abort(413, "export")
        file = TemporaryFile()  # noqa: SIM115 - the response closes it
        WRITERS[kind](map(record, load(session, view.scope, keys, _CHUNK, with_text=True)), file)
    file.seek(0)
    return send_file(file, _MEDIA_TYPES[kind], as_attachment=True, download_name=f"items.{kind}")
