"""The calendars that boards count in, and which of them a year belongs to."""

import datetime as dt
from enum import Enum

_BUDDHIST_LEAD = 543  # years
_SOLAR_LAG = 621
_LUNAR_YEARS_IN_A_SOLAR = 33 / 32
_BUDDHIST_YEARS = range(2400, 2700)
_HIJRI_YEARS = range(1300, 1500)
_YEARS_AHEAD = 10  # how far in the future a year may lie where it could mean something else

_BUDDHIST_LANGUAGES = ("th", "lo", "km")
_SOLAR_LANGUAGES = ("fa", "prs", "ps", "ckb")
_LUNAR_LANGUAGES = ("ar", "ur")


class Calendar(Enum):
    GREGORIAN = "Gregorian"
    BUDDHIST = "Buddhist"
    SOLAR_HIJRI = "Solar Hijri"
    LUNAR_HIJRI = "Umm al-Qura"

    def day(self, year: int, month: int, day: int) -> dt.date | None:
        """The same day in the Gregorian calendar, if it exists. The libraries are loaded only when needed."""
        try:
            if self is Calendar.SOLAR_HIJRI:
                import jdatetime

                return jdatetime.date(year, month, day).togregorian()
            if self is Calendar.LUNAR_HIJRI:
                from hijridate import Hijri

                return dt.date(*Hijri(year, month, day).to_gregorian().datetuple())
            return dt.date(year - _BUDDHIST_LEAD if self is Calendar.BUDDHIST else year, month, day)
        except (ValueError, OverflowError):
            return None

    def year_around(self, day: dt.date) -> int:
        """This calendar's year on that day, give or take one."""
        if self is Calendar.SOLAR_HIJRI:
            return day.year - _SOLAR_LAG
        if self is Calendar.LUNAR_HIJRI:
            return round((day.year - _SOLAR_LAG) * _LUNAR_YEARS_IN_A_SOLAR)
        return day.year + _BUDDHIST_LEAD if self is Calendar.BUDDHIST else day.year

    def full_year(self, year: int, today: dt.date) -> int:
        """Two digits name a year that is at most ten years ahead."""
        if year >= 100:
            return year
        latest = self.year_around(today) + _YEARS_AHEAD
        return latest - (latest - year) % 100


def calendar_of(year: int, language: str, today: dt.date) -> Calendar | None:
    """None for a number that is no year to those who speak this language."""
    if language in _BUDDHIST_LANGUAGES:
        is_short_and_far = year < 100 and Calendar.GREGORIAN.full_year(year, today) < 2000
        if is_short_and_far or year in _BUDDHIST_YEARS:
            return Calendar.BUDDHIST
    if year in _HIJRI_YEARS:
        if language in _SOLAR_LANGUAGES and year <= Calendar.SOLAR_HIJRI.year_around(today) + _YEARS_AHEAD:
            return Calendar.SOLAR_HIJRI
        return Calendar.LUNAR_HIJRI if language in _SOLAR_LANGUAGES + _LUNAR_LANGUAGES else None
    return None if year in _BUDDHIST_YEARS else Calendar.GREGORIAN
