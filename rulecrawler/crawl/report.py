"""What a crawl did: its summary and its exit status."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from rulecrawler.core.errors import GOOD, Status
from rulecrawler.core.text.display import counted
from rulecrawler.tracking.result import Result


@dataclass
class Report:
    due: int = 0
    not_due: int = 0
    busy: int = 0
    put_off: int = 0
    items_new: int = 0
    statuses: Counter[Status] = field(default_factory=Counter)
    status_of: dict[int, Status] = field(default_factory=dict)  # by rule
    remarks: dict[int, str] = field(default_factory=dict)  # by rule: failures, and warnings of good runs
    alarms: list[str] = field(default_factory=list)  # what even --quiet prints, such as changes of health
    afterword: list[str] = field(default_factory=list)
    fatal: str | None = None  # what ended the crawl
    fault: str | None = None  # what went wrong beside it, in a pipeline or an export
    is_complete: bool = False
    on_progress: Callable[["Report"], None] = lambda _: None

    def add(self, result: Result, items_new: int) -> None:
        """A rule that was repaired and run again counts once, with its last run."""
        rule = result.row
        if earlier := self.status_of.get(rule.id):
            self.statuses -= Counter([earlier])
            self.remarks.pop(rule.id, None)
        self.status_of[rule.id] = result.status
        self.statuses[result.status] += 1
        self.items_new += items_new
        if result.status not in GOOD:
            advice = f"See: rulecrawler test {rule.id}"
            self.remarks[rule.id] = f"{rule.label}: {result.status}: {result.message}. {advice}"
        elif result.message:
            self.remarks[rule.id] = f"{rule.label}: note: {result.message}."

    def tell(self, notice: str) -> None:
        """Adds a line that is printed with `--quiet` and without."""
        self.alarms.append(notice)
        self.afterword.append(notice)

    def fail(self, fault: str) -> None:
        self.fault = self.fault or fault

    @property
    def error(self) -> str | None:
        interruption = None if self.is_complete else "interrupted; the rules that had finished are stored"
        return self.fatal or self.fault or interruption

    @property
    def exit_status(self) -> int:
        return 1 if self.error else 0 if self.statuses.keys() <= GOOD else 3

    def summary(self) -> Iterator[str]:
        if self.error and not self.statuses:
            return
        yield from (remark for _, remark in sorted(self.remarks.items()))
        yield from self.afterword
        statuses = ", ".join(f"{number:,} {status}" for status, number in self.statuses.most_common())
        run = f"{counted(self.statuses.total(), 'rule')} run" + (f" ({statuses})" if statuses else "")
        yield f"{run}, {counted(self.items_new, 'new item')}."
        for number, why in (
            (self.not_due, "not due"),
            (self.busy, "skipped: another run is busy with their hosts"),
            (self.put_off, "put off: their hosts asked us to wait"),
        ):
            if number:
                yield f"{counted(number, 'rule')} {why}."
