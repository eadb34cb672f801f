"""The passage that shows why a search found an entry."""

from typing import NamedTuple

from rulecrawler.core.text.clean import text_of_html
from rulecrawler.search.highlights import snippet_at
from rulecrawler.search.query import Query
from rulecrawler.store.queries.entries import Entry
from rulecrawler.store.queries.item_parts import AttachedFile


class Hit(NamedTuple):
    entry: Entry  # without its texts, which may be large
    snippet: str | None = None
    file: AttachedFile | None = None  # the attachment that matches, if the article doesn't


def hit(query: Query, entry: Entry) -> Hit:
    """The entry must have been loaded with its texts. With no match in them, the snippet is the article's opening."""
    shown = [entry.title, *filter(None, entry.fields.values())]
    text = entry.text or text_of_html(entry.summary or "")
    texts = [text, *(file.text or "" for file in entry.attachments)]
    names = [file.name for file in entry.attachments]
    passage = query.pattern(entry.match).passage(shown, texts + names)
    files = [file._replace(text=None) for file in entry.attachments]
    light = entry._replace(text=None, html=None, attachments=files)
    if passage is None:
        return Hit(light, snippet_at(text, 0) or None)
    file = [None, *files, *files][passage.source]
    is_in_a_name = passage.source >= len(texts)
    return Hit(light, None if is_in_a_name else passage.snippet, file)
