"""A user's `date_format`."""

import datetime as dt
import re

from rulecrawler.core.i18n import Phrase
from rulecrawler.dates.calendars import Calendar
from rulecrawler.dates.clock import zone_offset
from rulecrawler.dates.context import DateContext
from rulecrawler.dates.names import Month
from rulecrawler.dates.normal_form import TEXT_LENGTH, in_ascii_digits, language_by_script, respelled
from rulecrawler.dates.patterns import LETTER, THEN_UNTIL

_DIRECTIVE = re.compile(r"%(.?)|(\s+)|.", re.S)
_SHAPES = (
    dict.fromkeys("dmHIMSyUW", r"\d\d?")
    | dict.fromkeys("aAbB", rf"{LETTER}{{1,20}}(?:\.[ก-ฮ]\.?)?")  # Thai abbreviations have a dot inside
    | dict.fromkeys("pZ", "[A-Za-z]+")
    | {"Y": r"\d{4}", "j": r"\d{1,3}", "f": r"\d{1,6}", "w": r"\d", "z": r"Z|[+-]\d\d:?\d\d"}
    | {"x": r"[\d/]{8}", "X": r"[\d:]{8}", "c": r"\w+ \w+ \d+ [\d:]+ \d{4}"}
)


class DateFormat:
    """A strptime format, which also finds its date inside a label, in any language and calendar."""

    def __init__(self, source: str) -> None:
        """Raises ValueError."""
        self.source = source
        self._format = in_ascii_digits(source)
        try:
            self._shape = re.compile(rf"(?<!\d){_DIRECTIVE.sub(_shape_of, self._format)}(?!\d)", re.I)
        except re.error:
            raise ValueError(Phrase("it uses a directive twice")) from None
        used = set(self._shape.groupindex)
        if not (used & set("jxc") or ("d" in used and used & set("mbB"))):
            raise ValueError(Phrase("it must name a month and a day the strptime way, as in %d/%m/%Y"))
        self.has_year = bool(used & set("Yyxc"))
        try:
            dt.datetime.strptime("", self._format if self.has_year else f"%Y {self._format}")
        except re.error:
            raise ValueError(Phrase("it uses a directive twice")) from None
        except ValueError:
            pass  # only the empty text is wrong

    def read(self, text: str, view: DateContext) -> dt.date | None:
        if not view.language:
            view = view._replace(language=language_by_script(text))
        text = in_ascii_digits(text[:TEXT_LENGTH])
        matches = list(self._shape.finditer(text))
        if view.since and len(matches) > 1 and THEN_UNTIL.match(respelled(text[matches[0].end() :])):
            matches, view = matches[1:], view._replace(text=text[matches[0].end() :])  # a period's last day
        for match in matches:
            if _is_beyond_strptime(parts := match.groupdict(), view):
                day = _from_parts(parts, view)
            else:
                day = self._by_strptime(match[0], view)
            if day:
                return day
        return None if matches else self._by_strptime(text, view)

    def _by_strptime(self, text: str, view: DateContext) -> dt.date | None:
        try:
            if not self.has_year:
                moment = dt.datetime.strptime(f"2000 {text}", f"%Y {self._format}")  # a leap year
                return view.day(None, moment.month, moment.day)
            moment = dt.datetime.strptime(text, self._format)
            return (moment.astimezone(view.now.tzinfo) if moment.tzinfo and not view.since else moment).date()
        except (ValueError, OverflowError):
            return None


def _shape_of(piece: re.Match[str]) -> str:
    directive, space = piece.groups()
    if directive is None:
        return r"\s+" if space else re.escape(piece[0])
    if directive == "%":
        return "%"
    if directive not in _SHAPES:
        raise ValueError(Phrase("{0} is not a strptime directive", piece[0]))
    return f"(?P<{directive}>{_SHAPES[directive]})"


def _is_beyond_strptime(parts: dict[str, str], view: DateContext) -> bool:
    """It knows one calendar, names in English only, and hardly any zone."""
    if "d" not in parts or parts.keys().isdisjoint("mbB"):
        return False
    year = _year(parts)
    is_foreign_year = year is not None and view.calendar(year) is not Calendar.GREGORIAN
    return is_foreign_year or not parts.keys().isdisjoint("aAbBZ")


def _from_parts(parts: dict[str, str], view: DateContext) -> dt.date | None:
    name = parts.get("b") or parts.get("B")
    month = view.month(name.lower()) if name else Month(int(parts["m"]))
    if not month:
        return None
    day = view.day(_year(parts), month.number, int(parts["d"]), month.calendar)
    try:
        return view.local(day, _utc_clock(parts, view))
    except (ValueError, OverflowError):
        return None


def _year(parts: dict[str, str]) -> int | None:
    written = parts.get("Y") or parts.get("y")
    return int(written) if written else None


def _utc_clock(parts: dict[str, str], view: DateContext) -> dt.timedelta | None:
    """Raises ValueError."""
    if "z" in parts:
        offset = dt.datetime.strptime(parts["z"].upper(), "%z").utcoffset()
    else:
        offset = zone_offset(parts.get("Z", "").lower(), view)
    if offset is None or parts.keys().isdisjoint("HI"):
        return None
    hour = int(parts["H"]) if "H" in parts else int(parts["I"]) % 12 + 12 * (parts.get("p", "").lower() == "pm")
    return dt.timedelta(hours=hour, minutes=int(parts.get("M", 0))) - offset
