"""Takes off what a line of bare text has around its title: a dash, a label, the date."""

import re

from rulecrawler.infer.fields.date_parts import FULL_DATES
from rulecrawler.infer.fields.title import names_a_title
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.tables.neighbours import FIRST_LINE
from rulecrawler.infer.tables.table import Column

_SIGNS = r"[\s\u00a0,;:|·•–—-]"
_LABEL = re.compile(r"[^\W\d_][^\W\d_ ]{0,20}(?: [^\W\d_]{1,12}){0,2} ?[:：]")
_OPENINGS = [rf"[(\[]?{date}[)\]]?" for date in FULL_DATES]
_ENDINGS = [rf"(?:[(\[]{date}[)\]]|[,|–—-]\s*{date})" for date in FULL_DATES]


def trimmed(title: Column) -> Column:
    """With a regex that also reads a later row that lacks the trimmings. A link's own text is left as it is."""
    values = [value for value in title.values if value]
    is_bare = title.origin == "own text" or (title.origin == "neighbour" and all(e is None for e in title.elements))
    if not title.selector or title.regex not in (None, FIRST_LINE) or len(values) < 2:
        return title
    opening, ending = _label_of(values), ""
    if is_bare:
        opening = opening or _first_that_fits(_OPENINGS, f"^{_SIGNS}*%s", values)
        ending = _first_that_fits(_ENDINGS, f"%s{_SIGNS}*$", values)
    has_signs = is_bare and _first_that_fits([f"^{_SIGNS}", f"{_SIGNS}$"], "%s", values)
    if not (opening or ending or has_signs):
        return title
    start = f"^{_SIGNS}*" + (f"(?:{opening}{_SIGNS}*)?" if opening else "")
    end = (f"(?:{_SIGNS}*?{ending})?" if ending else "") + f"{_SIGNS}*$"
    regex = start + (r"([^\r\n]+)" if title.regex else f"(.+?){end}")
    titles = [found[1] if (found := re.search(regex, value)) else "" for value in title.values]
    return title.but(values=titles, regex=regex, cut_from=title)


def _label_of(values: list[str]) -> str:
    """A regex for the label that every value begins with, such as "Subject:"."""
    labels = {found[0] if (found := _LABEL.match(value)) else "" for value in values}
    label = labels.pop()
    return label.replace(" ", r"[\s\u00a0]*") if not labels and names_a_title(label) else ""


def _first_that_fits(regexes: list[str], frame: str, values: list[str]) -> str:
    least = thresholds.MOSTLY * len(values)
    return next((regex for regex in regexes if sum(bool(re.search(frame % regex, v)) for v in values) > least), "")
