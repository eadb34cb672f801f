"""Time zones by name."""

import datetime as dt
from zoneinfo import ZoneInfo

from rulecrawler.core.i18n import Phrase
from rulecrawler.core.text.display import one_line


def time_zone(name: str) -> dt.tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(Phrase("'{0}' is not an IANA zone, such as Asia/Shanghai", one_line(name, 60))) from None
