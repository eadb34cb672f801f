"""How long reading a page may take. The caller owns the clock, so that extraction stays pure."""

from rulecrawler.core import limits
from rulecrawler.core.errors import RunFailure, Status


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
