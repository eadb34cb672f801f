"""An item as plain data: what exports, webhooks and the API hand out."""

from typing import TYPE_CHECKING, Any

from rulecrawler.core.text.display import printable

if TYPE_CHECKING:
    from rulecrawler.store.queries.entries import Entry

Record = dict[str, Any]


def record(entry: "Entry") -> Record:
    """Its keys and their order are a promise: add new ones at the end."""
    app_name, info_area = map(printable, entry.sections[0])
    return {
        "id": entry.id,
        "app_name": app_name,
        "info_area": info_area or None,
        "title": entry.title,
        "url": entry.url,
        "delivery_date": entry.date and entry.date.isoformat(),
        "first_seen": entry.first_seen.isoformat(timespec="seconds"),
        "text": entry.text,
        "fields": dict(entry.fields),
        "attachments": [{"url": file.url, "name": file.name, "status": file.status} for file in entry.attachments],
    }
