"""Repairs the rules that have problems, and runs them again. It starts when all other rules are done."""

import asyncio
import datetime as dt
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial

from rulecrawler.actions.repair.case import Case, auto_repair_case
from rulecrawler.actions.repair.proposal import propose
from rulecrawler.actions.repair.run import save_automatically
from rulecrawler.core.causes import RepairKind
from rulecrawler.core.errors import our_fault
from rulecrawler.core.text.display import one_line
from rulecrawler.crawl.plan import Due
from rulecrawler.crawl.report import Report
from rulecrawler.crawl.writer import Writer
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.infer.repair.result import ObjectionCode, Repair
from rulecrawler.rules.row import RuleRow
from rulecrawler.store.db.connection import DataError, Session
from rulecrawler.store.db.locks import Locks, bucket_of
from rulecrawler.store.rules import rules

logger = logging.getLogger(__name__)

_SITES_AT_ONCE = 8  # each holds a page and a rule's items in memory
_REPAIRS_IN_A_ROW = 3  # of one rule in one crawl: a relaunch, say, and then paging for the gap that it left
_SECONDS_PER_ATTEMPT = 600


class AutoRepair:
    """`run_again` returns when the run is committed, and its problem noted."""

    def __init__(
        self,
        fetcher: Fetcher,
        writer: Writer,
        locks: Locks,
        report: Report,
        run_again: Callable[[Due], Awaitable[None]],
    ) -> None:
        self._fetcher, self._writer, self._locks = fetcher, writer, locks
        self._problems, self._report, self._run_again = writer.problems, report, run_again
        self._turns = asyncio.Semaphore(_SITES_AT_ONCE)

    async def run(self) -> None:
        """Raises DatabaseError."""
        buckets = defaultdict(list)
        for row in self._problems.rows:
            buckets[bucket_of(row.host)].append(row)
        try:
            async with asyncio.TaskGroup() as group:
                for bucket, host_queue in buckets.items():
                    group.create_task(self._run_host_queue(bucket, host_queue))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _run_host_queue(self, bucket: int, rows: list[RuleRow]) -> None:
        """If another run has taken the hosts meanwhile, it will meet the same problem and do the auto-repair."""
        async with self._turns:
            if not await self._writer.between_commits(lambda _: self._locks.take([bucket])):
                return
            for row in rows:
                await self._auto_repair(row)
            await self._writer.between_commits(lambda _: self._locks.release([bucket]))

    async def _auto_repair(self, row: RuleRow) -> None:
        for _ in range(_REPAIRS_IN_A_ROW):
            if self._fetcher.host(row.host).put_off_until:
                return
            case = await self._writer.between_commits(partial(self._case_of, row))
            if not case:
                return
            repair = await self._attempt(case)
            repaired_rules = await self._writer.between_commits(partial(self._conclude, case, repair))
            # A redirect lost nothing, and another host is not ours to ask.
            if not repaired_rules or repair.remedy == RepairKind.REDIRECT or repaired_rules.host != row.host:
                return
            row = repaired_rules
            await self._run_again(Due(row, case.state))

    def _case_of(self, row: RuleRow, session: Session) -> Case | None:
        """None if the rule has been edited since its run, or another crawl has made the attempt."""
        with session.transaction(writes=False):
            attempts = self._problems.attempts_if_due(session, row.id)
            current = rules.rule_rows(session, [row.id])
            if not attempts or not current or RuleRow(current[0]).fingerprint != row.fingerprint:
                return None
            return auto_repair_case(session, current[0], attempts.has_lasted, dt.datetime.now(dt.UTC))

    async def _attempt(self, case: Case) -> Repair:
        try:
            async with asyncio.timeout(_SECONDS_PER_ATTEMPT):
                return await propose(self._fetcher, case, dt.datetime.now(dt.UTC))
        except TimeoutError:
            self._remark(case, f"it took over {_SECONDS_PER_ATTEMPT} s")
        except Exception as error:
            logger.warning("the upkeep of rule %s failed unexpectedly", case.row["id"], exc_info=True)
            self._remark(case, our_fault(error))
        return Repair()

    def _conclude(self, case: Case, repair: Repair, session: Session) -> RuleRow | None:
        """Notes the attempt, and saves a proved repair. Returns the rule as it then is."""
        notice = None
        if repair.is_proved:
            try:
                with session.transaction():
                    notice = save_automatically(session, case.row, repair, dt.datetime.now(dt.UTC))
            except DataError as error:
                self._remark(case, error)
        elif repair.objections:
            self._remark(case, repair.objections[0])
        if ObjectionCode.NO_PAGE not in repair.codes:  # a failure of the moment is no reason to wait for a day
            with session.transaction():
                self._problems.note_attempt(session, case.row["id"], is_fruitless=not notice)
        if not notice:
            return None
        self._report.tell(notice)
        return RuleRow(case.row | repair.changes)

    def _remark(self, case: Case, why: object) -> None:
        row = RuleRow(case.row)
        remark = f"{row.label} was not repaired: {one_line(why)}. See: rulecrawler repair {row.id}"
        self._report.afterword.append(remark)
