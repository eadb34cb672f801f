"""What a reader knows beside a date's own text: the day, the zone and the page's language."""

import datetime as dt
from collections.abc import Sequence
from typing import NamedTuple

from rulecrawler.dates.calendars import Calendar, calendar_of
from rulecrawler.dates.words import Month, month_named

LEEWAY = dt.timedelta(7)  # how far a date with no year may lie on the unexpected side
_YEARS_TRIED = 9  # enough to meet February 29


class Viewpoint(NamedTuple):
    now: dt.datetime  # in the rule's zone
    language: str = ""  # such as `hr`, with no region
    since: dt.date | None = None  # if set, the date is one to come, and a missing year follows this day
    beside: Sequence[str] = ()  # some other dates of the page

    def month(self, word: str) -> Month | None:
        return month_named(word, self.language, self.beside)

    def calendar(self, year: int) -> Calendar | None:
        return calendar_of(year, self.language, self.now.date())

    def day(self, year: int | None, month: int, day: int, calendar: Calendar | None = None) -> dt.date | None:
        """The year may be missing, or have two digits. It tells the calendar, unless that is given."""
        if year is None:
            return self._without_year(month, day, calendar or Calendar.GREGORIAN)
        calendar = calendar or self.calendar(year)
        return calendar.day(calendar.full_year(year, self.now.date()), month, day) if calendar else None

    def local(self, day: dt.date | None, utc_clock: dt.timedelta | None) -> dt.date | None:
        """The day, in the rule's zone, of that time on that date."""
        if day is None or utc_clock is None:
            return day
        instant = dt.datetime.combine(day, dt.time(), dt.UTC) + utc_clock
        return instant.astimezone(self.now.tzinfo).date()

    def _without_year(self, month: int, day: int, calendar: Calendar) -> dt.date | None:
        if self.since:
            earliest = self.since - LEEWAY
            first_year = calendar.year_around(earliest) - 1
            days = (calendar.day(first_year + n, month, day) for n in range(_YEARS_TRIED))
            return next((one for one in days if one and one >= earliest), None)
        latest = self.now.date() + LEEWAY
        last_year = calendar.year_around(latest) + 1
        days = (calendar.day(last_year - n, month, day) for n in range(_YEARS_TRIED))
        return next((one for one in days if one and one <= latest), None)
