"""Checks a draft against its page, and says what a user should look at."""

from collections import Counter
from collections.abc import Iterator

from rulecrawler.core.text.display import counted, shortened
from rulecrawler.extract import Extraction
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.fields.link import is_document, leads_to_an_item, shape_of
from rulecrawler.infer.fields.title import wordiness
from rulecrawler.infer.ranking.candidate import Listing
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.tables.xml_tables import are_bare_file_names

_QUOTED = 60  # characters
_A_FEW = 2


def remarks(listing: Listing, found: Extraction) -> Iterator[str]:
    """`found` is what the real extractor reads with the listing's rule."""
    yield from found.notes
    yield from _about_dates(listing, found)
    if unread := unread_titles(listing, found):
        yield (
            f"the rule leaves {counted(len(unread), 'link')} unread that the page has in the list's own pattern, such "
            f"as '{shortened(unread[0], _QUOTED)}'; to follow them too, name one with --example"
        )
    strays = [item for item in found.items if item.url not in listing.addresses]
    if strays and len(listing.urls) == listing.table.count:
        first = shortened(strays[0].title, _QUOTED)
        yield f"{counted(len(strays), 'item')} may not belong to the list, such as '{first}'; see exclude_regex"
    if not listing.survey.is_html and are_bare_file_names(listing.link.values):
        yield "the links are bare file names; if the files are in another folder, set prefix to it"
    if len(found.items) > _A_FEW and len({item.title for item in found.items}) == 1:
        yield "every item has the same title; if the page has a better one, name it with --example"


def _about_dates(listing: Listing, found: Extraction) -> Iterator[str]:
    dating = listing.dating
    if not dating:
        yield "the rows show no date, so the items will have none"
        return
    if dating.is_assumed:
        yield "the dates could be read in another order; date_format follows the page's language, so check it"
    if dating.column.is_shared:
        yield f"every item gets the one date above the list: '{shortened(max(dating.column.values), _QUOTED)}'"
    if undated := sum(not item.date for item in found.items):
        yield f"no date is read for {counted(undated, 'item')}"


def unread_titles(listing: Listing, found: Extraction) -> list[str]:
    """The texts of the links that have the list's pattern, stand outside menus, and give no item."""
    survey, outline = listing.survey, listing.survey.outline
    read = {item.url.partition("#")[0] for item in found.items}
    counts = Counter(shape_of(url) for url in read if leads_to_an_item(url))
    shapes = {shape for shape, count in counts.items() if count > thresholds.RARE * len(read)}
    rows, titles = set(listing.rows), {item.title for item in found.items}
    unread: dict[str, Element] = {}
    for link, url in survey.links.items():
        url = url.partition("#")[0]
        if url not in read and shape_of(url) in shapes and leads_to_an_item(url) and outline.text(link) not in titles:
            unread.setdefault(url, link)
    repeated = Counter(map(outline.text, unread.values()))

    def is_missed(link: Element) -> bool:
        """In a row, a link with a short or recurring text is a part of the item, such as "Summary"."""
        if survey.places.of(link).margin not in (None, listing.place.margin):
            return False
        text = outline.text(link)
        if rows.isdisjoint(link.iterancestors()):
            return is_document(survey.links[link]) or wordiness(text) > thresholds.LEAST_WORDY
        return repeated[text] == 1 and wordiness(text) == 1

    missed = [outline.text(link) or url for url, link in unread.items() if is_missed(link)]
    return missed or [row.title for row in found.passed_over if row.title not in titles and wordiness(row.title) == 1]
