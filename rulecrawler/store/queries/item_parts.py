"""The fields, article, attachments and history of an item, as the view `shown_items` gives them to any reader."""

import datetime as dt
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from rulecrawler.core.text.amounts import Amount
from rulecrawler.core.text.clean import text_of_html
from rulecrawler.core.text.display import printable
from rulecrawler.rules.field_types import from_json
from rulecrawler.store.db.connection import Session, as_time_or_none
from rulecrawler.store.queries.keyset import Key, among, number_list

ARTICLE = "FROM articles a WHERE a.item_id = t.id AND a.status = 'ok'"  # of the row `t`
ARTICLE_TEXT = f"(SELECT CAST(a.text AS text) {ARTICLE})"
ARTICLE_HTML = f"(SELECT CAST(a.html AS text) {ARTICLE})"
EPOCH = dt.datetime.fromtimestamp(0, dt.UTC)
_LOGIN = re.compile(r"^([^/?#]*//)[^/?#]*@")


class AttachedFile(NamedTuple):
    url: str
    name: str  # its address, if it has none
    status: str
    text: str | None = None  # only where texts were asked for

    @property
    def link(self) -> str | None:
        return web_link(self.url)


class PastChange(NamedTuple):
    changed_at: dt.datetime
    kind: str
    field: str | None
    old_value: str | None
    new_value: str | None


class Searchable(NamedTuple):
    """All of an item that a search reads."""

    id: int
    place: int
    title: str
    texts: list[str]  # but for those of its fields
    fields: Mapping[str, str | None]

    @property
    def all_texts(self) -> list[str]:
        return [*filter(None, self.fields.values()), *self.texts]


def searchables(session: Session, ids: Iterable[int]) -> Iterator[Searchable]:
    """In no order, and without hidden items. Attachments may be large, so they are read item by item."""
    rows = session.run(
        f"""SELECT id, place, CAST(title AS text), CAST(fields AS text), {ARTICLE_TEXT}, attachments,
                CAST(summary AS text)
            FROM shown_items t WHERE {among(session, "id")}""",
        numbers=number_list(session, ids),
    )
    for item_id, place, title, fields, article, files, summary in rows.all():
        texts = [article, summary and text_of_html(summary)]
        for file in attached_files(session, item_id) if read_files(files) else []:
            texts += [file.name if file.name != file.url else None, file.text]
        yield Searchable(item_id, place, title, [text for text in texts if text], read_fields(fields))


def attached_files(session: Session, item_id: int) -> list[AttachedFile]:
    """An item's attachments."""
    return read_files(session.value("SELECT attachment_texts FROM shown_items WHERE id = :id", id=item_id))


def fields_of(session: Session, found: Iterable[Key]) -> dict[int, dict[str, str | None]]:
    """By id, for those of the items that have any."""
    rows = session.run(
        f"SELECT id, CAST(fields AS text) FROM shown_items WHERE {among(session, 'id')} AND fields IS NOT NULL",
        numbers=number_list(session, (key.id for key in found)),
    )
    return {item_id: read_fields(fields) for item_id, fields in rows}


def history(session: Session, item_id: int) -> list[PastChange]:
    """The latest change comes first."""
    rows = json_rows(session.value("SELECT changes FROM shown_items WHERE id = :id", id=item_id))
    return [PastChange(read_time(changed_at), *rest) for _, changed_at, *rest in reversed(rows)]


def json_rows(stored: str | None) -> list[list[Any]]:
    """The rows in a column of a view, by the id that each begins with."""
    return sorted(json.loads(stored)) if stored and stored != "[]" else []


def read_files(stored: str | None) -> list[AttachedFile]:
    files = []
    for _, url, name, status, text in json_rows(stored):
        address = public_address(url)
        files.append(AttachedFile(address, printable(name or address), status, text and printable(text)))
    return files


def read_fields(stored: str | None) -> dict[str, str | None]:
    """Whatever else a user has put in the column counts as no fields."""
    try:
        values = from_json(json.loads(stored)).items() if stored else ()
    except (ValueError, AttributeError, RecursionError):
        return {}
    return {
        printable(name): value if isinstance(value, Amount | None) else printable(str(value)) for name, value in values
    }


def read_time(text: str) -> dt.datetime:
    return as_time_or_none(text) or EPOCH


def public_address(url: str) -> str:
    """The address without its login."""
    return _LOGIN.sub(r"\1", printable(url).strip())


def web_link(url: str) -> str | None:
    """The link if it is http(s). A user's INSERT may hold anything in its place."""
    return url if url.lower().startswith(("http://", "https://")) else None
