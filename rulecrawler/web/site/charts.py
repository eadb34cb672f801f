"""A rule's last runs as a small bar chart. A page has 3,000 bars, which a template would take too long to write."""

import datetime as dt
from typing import NamedTuple

from markupsafe import Markup

from rulecrawler.core.errors import GOOD, Status
from rulecrawler.store.rules.recent_runs import MOST, PastRun
from rulecrawler.web.site.i18n import Language

_HEIGHT, _TALLEST_GOOD, _LEAST_HEIGHT = 24, 18, 3
_BAR, _STEP = 4, 5


class Chart(NamedTuple):
    bars: Markup  # SVG
    runs: int
    failures: int
    width: int = MOST * _STEP
    height: int = _HEIGHT


class Charts:
    """Nothing but numbers, times and the site's own words goes into their markup."""

    def __init__(self, say: Language, zone: dt.tzinfo) -> None:
        self._zone = zone
        self._counts = say("rows: {rows}, new: {new}", rows="{}", new="{}")
        self.kinds = {
            "news": say("new items"),
            "quiet": say("nothing new"),
            "partial": say("partial"),
            "failed": say("failed"),
        }

    def draw(self, runs: list[PastRun]) -> Chart:
        """The newest is at the right edge. A good run is as tall as its list was long, and a failed one is taller."""
        bars, rows, kinds = [], 0, list(map(_kind, runs))
        longest = max([1, *(run.rows_found for run in runs)])
        for position, (run, kind) in enumerate(zip(runs, kinds, strict=True), MOST - len(runs)):
            if run.rows_found or run.status != Status.UNCHANGED:
                rows = run.rows_found
            height = _HEIGHT if kind == "failed" else max(_LEAST_HEIGHT, _TALLEST_GOOD * rows // longest)
            shape = f'x="{position * _STEP}" y="{_HEIGHT - height}" width="{_BAR}" height="{height}"'
            bars.append(f'<rect class="{kind}" {shape}><title>{self._label(run, kind)}</title></rect>')
        return Chart(Markup("".join(bars)), len(runs), kinds.count("failed"))

    def _label(self, run: PastRun, kind: str) -> str:
        started = run.started_at.astimezone(self._zone).isoformat(" ")[:16] if run.started_at else ""
        return f"{started} {self.kinds[kind]}; {self._counts.format(int(run.rows_found), int(run.items_new))}"


def _kind(run: PastRun) -> str:
    if run.status == Status.PARTIAL:
        return "partial"
    if run.status not in GOOD:
        return "failed"
    return "news" if run.items_new else "quiet"
