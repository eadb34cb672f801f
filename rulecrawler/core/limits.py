"""Our own limits, which docs/limits.md states. Those on downloads are Scrapy settings."""

from rulecrawler.core import limits
from rulecrawler.core.errors import RunFailure, Status

READ_SECONDS = 10.0  # of CPU time, for all regexes and selectors on one page
PAGE_BYTES = 10_000_000  # the default of DOWNLOAD_MAXSIZE, and the limit for saved and archived pages
REFRESH_SECONDS = 10  # the default of METAREFRESH_MAXDELAY: a page that stays up for longer is meant to be read
ROWS_PER_PAGE = 20_000
NESTING = 10_000
TITLE_LENGTH = 10_000
LINK_LENGTH = 65_536
EXPRESSION_LENGTH = 20_000
REGEX_UNROLLED_SIZE = 200_000  # compiling writes out every counted repetition, and can't be interrupted
LONGEST_WAIT = 60.0  # seconds; a host that asks for more is put off to a later run
LONGEST_PUT_OFF = 86_400  # seconds for which a host that asks for a longer wait is left alone


class Budget:
    """The default: each regex call gets the whole limit, and nothing else is bounded."""

    seconds = limits.READ_SECONDS

    def left(self, column: str) -> float:
        """The seconds that the next step may take. Raises `overrun` if there are none."""
        return self.seconds

    def before_heavy_step(self) -> None:
        """Called before work that may be slow, and that only killing the process could stop."""

    def overrun(self, column: str) -> RunFailure:
        return RunFailure(Status.TIMEOUT, f"{column} ran past the time limit of {self.seconds:g} s")
