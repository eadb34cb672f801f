"""What a reader knows beside a date's own text: the day, the zone and the page's language."""

import datetime as dt
from collections.abc import Sequence
from typing import NamedTuple

from rulecrawler.dates.calendars import Calendar, calendar_of
from rulecrawler.dates.names import Month, month_named, weekday_in

LEEWAY = dt.timedelta(7)  # how far a date with no year may lie on the unexpected side
_YEARS_TRIED = 9  # enough to meet February 29


class DateContext(NamedTuple):
    now: dt.datetime  # in the rule's zone
    language: str = ""  # such as `hr`, with no region
    since: dt.date | None = None  # if set, the date is one to come: a missing year follows this day
    beside: Sequence[str] = ()  # some other dates of the page
    text: str = ""  # the date's own, whose weekday tells a missing year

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
        """The day, in the rule's zone, of that time on that date. A date to come keeps the day that was written."""
        if day is None or utc_clock is None or self.since:
            return day
        instant = dt.datetime.combine(day, dt.time(), dt.UTC) + utc_clock
        return instant.astimezone(self.now.tzinfo).date()

    def _without_year(self, month: int, day: int, calendar: Calendar) -> dt.date | None:
        """The nearest such day on the expected side; with a weekday, the nearest that falls on it."""
        edge, step = (self.since - LEEWAY, 1) if self.since else (self.now.date() + LEEWAY, -1)
        years = (calendar.year_around(edge) + step * n for n in range(-2, _YEARS_TRIED))
        days = [one for year in years if (one := calendar.day(year, month, day))]
        expected = [one for one in days if step * (one - edge).days >= 0]
        if (weekday := weekday_in(self.text, self.language)) is None:
            return next(iter(expected), None)
        unexpected = [one for one in days if one not in expected][-1:]
        return next((one for one in (*expected[:1], *unexpected, *expected[1:3]) if one.weekday() == weekday), None)
