"""The track stage: explains the difference between a rule's last scan and this one, or raises a warning.

The store is asked beforehand what it knows, and afterwards only writes the findings.
"""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from rulecrawler.core.causes import Cause, Reason
from rulecrawler.core.item import Change, Item, Known
from rulecrawler.core.text.display import public_link
from rulecrawler.core.urls.identity import is_another_part, link_identity
from rulecrawler.tracking.items import changes
from rulecrawler.tracking.items.changes import watch
from rulecrawler.tracking.items.matcher import Matcher
from rulecrawler.tracking.lists import backlog
from rulecrawler.tracking.lists.checks import (
    field_gone,
    find_warnings,
    gap_reason,
    is_replay,
    lost_fields,
    lost_titles,
    remembered,
)
from rulecrawler.tracking.lists.gaps import Continuity, continuity
from rulecrawler.tracking.lists.scan import ListScan
from rulecrawler.tracking.lists.snapshot import ListSnapshot, digest_of, title_digest
from rulecrawler.tracking.result import Result


@dataclass
class Recalled:
    """What the store knows that bears on one result."""

    known: Mapping[int, Known]  # the items that identity finds, by the places of the result's items
    own: Mapping[int, Known] = field(default_factory=dict)  # the rule's items by id, newest first, if `needs_own_items`
    lost_fields: Sequence[str] = ()  # those that its articles used to give


@dataclass
class Findings:
    """What the store is to write. Places are those of the result's items, and one that isn't known is a new item."""

    rule_id: int
    known: dict[int, Known] = field(default_factory=dict)
    news: set[int] = field(default_factory=set)  # the rest of what the rule lists for the first time is backlog
    corrections: dict[int, Known] = field(default_factory=dict)  # items as they should be, by id
    amended: dict[int, Known] = field(default_factory=dict)  # those that their site has changed, as they were
    relinked: set[int] = field(default_factory=set)  # the ids of those whose site has changed their links
    aliases: dict[str, int] = field(default_factory=dict)  # further identities of items
    retired: dict[str, int] = field(default_factory=dict)  # identities that pass from these items to new ones
    superseded: dict[int, int] = field(default_factory=dict)  # the rule's items that turn out to be other ones
    changes: list[Change] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)  # identities
    snapshot: ListSnapshot | None = None  # None: as it was
    warning: Reason | None = None
    lost_field: Reason | None = None  # of the articles, which holds whether the list is read or not
    pending: Reason | None = None  # a gap that the next run may yet fill
    is_settled: bool = True  # else the next run must read the page even if it is unchanged


def needs_own_items(result: Result, known: Mapping[int, Known]) -> bool:
    """Whether an unknown row may be one of the rule's stored items. Loading those is costly, and seldom needed."""
    scan = result.scan
    if not scan or not result.items or not result.before.has_read:
        return False
    if result.edited or result.before.must_rematch:
        return True
    titles = {mark.title for mark in scan.snapshot.seen}
    may_be_edited = _has_lost_a_row_in_place(scan)
    for place, item in enumerate(result.items):
        if place in known:
            if changes.is_another_notice(item, known[place]):
                return True
        elif may_be_edited or scan.snapshot.has_relinked or title_digest(item.title) in titles:
            return True
    return False


def _has_lost_a_row_in_place(scan: ListScan) -> bool:
    """Whether a row has left the list other than by being pushed off its end."""
    now, before = [mark.link for mark in scan.marks], [mark.link for mark in scan.snapshot.last]
    seen = set(before)
    newcomers = next((place for place, link in enumerate(now) if link in seen), 0)
    return not set(now).issuperset(before[: len(now) - newcomers])


def track(result: Result, recalled: Recalled) -> Findings:
    findings = Findings(result.row.id, dict(recalled.known))
    if result.scan:
        _Tracking(result, result.scan, recalled, findings).run()
    elif result.before.has_read:  # only earlier `{today:...}` addresses could be read
        findings.news = set(range(len(result.items)))
    lost = map(field_gone, recalled.lost_fields)
    findings.lost_field = next((reason for reason in lost if reason.key not in result.dismissed), None)
    return findings


class _Tracking:
    def __init__(self, result: Result, scan: ListScan, recalled: Recalled, findings: Findings) -> None:
        self.result, self.scan, self.recalled, self.findings = result, scan, recalled, findings
        self.rule, self.snapshot, self.items = scan.rule, scan.snapshot, result.items
        # What an edit or an upgrade alters is a correction, and no doing of the site's.
        self.is_reread = result.edited or result.before.must_rematch
        self.is_replay = is_replay(scan)
        self.lost_fields = lost_fields(scan)
        self.has_lost_titles = bool(lost_titles(scan))
        self.unsure_links = 0  # rows that were taken for known items though nothing but their titles says so
        self.learnt: dict[str, object] = {}  # for the snapshot

    def run(self) -> None:
        findings, result = self.findings, self.result
        self.recognise()
        is_repointed = result.is_changed and not result.before.history.cause
        joint = continuity(self.scan, int(result.started_at.timestamp()), is_repointed)
        if self.is_replay:
            findings.news = set(range(len(self.items)))
            findings.snapshot = replace(self.snapshot, replays=self.snapshot.replays + 1)
            findings.warning, findings.is_settled = result.before.history.warning, False
            return
        for place, old in list(findings.known.items()):
            self.compare(place, self.items[place], old)
        findings.news = self.news(joint)
        watched = None
        if self.rule.track_changes:
            watched, withdrawn = watch(self.scan, runs=1 + self.snapshot.replays)
            findings.withdrawn = [] if self.is_reread else withdrawn
        findings.snapshot = replace(remembered(self.scan, joint), watched=watched, **self.learnt)  # type: ignore[arg-type]
        warnings = [*find_warnings(self.scan, joint)]
        if self.unsure_links:
            warnings.append(Reason(Cause.LINKS_REPLACED, {"count": self.unsure_links}))
        findings.warning = next((reason for reason in warnings if reason.key not in result.dismissed), None)
        findings.pending = gap_reason(self.scan, joint) if joint.gap_since else None
        has_suspects = any(row.misses for row in watched or ())
        findings.is_settled = joint.is_connected and not self.scan.is_read_in_full and not has_suspects

    def recognise(self) -> None:
        """Ties rows to the rule's own items where identity doesn't."""
        own, findings = self.recalled.own, self.findings
        if not own:
            return
        self.pass_on_former_links()
        as_items = {item_id: Item(old.title, old.url, old.date, "") for item_id, old in own.items()}
        ids = {place: old.id for place, old in findings.known.items()}
        matcher = Matcher(self.rule, self.items, as_items, ids, self.result.page_url)
        if self.result.edited:
            matches = matcher.after_edit(self.snapshot)
        elif self.is_reread:
            matches = matcher.after_upgrade(self.snapshot)
        else:
            matches = matcher.in_ordinary_life(self.snapshot)
        self.learnt = {"has_relinked": matches.has_relinked, "links_keep_ids": matches.links_keep_ids}
        self.unsure_links = 0 if self.is_reread else matches.unsure
        for place, item_id in matches.ids.items():
            if place not in ids:
                findings.aliases[self.items[place].identity] = item_id
                findings.known[place] = own[item_id]
            elif ids[place] != item_id:  # another rule has the item under its new link already
                findings.superseded[item_id] = ids[place]
                findings.known[place] = findings.known[place]._replace(listed=True)

    def pass_on_former_links(self) -> None:
        """A link that one item used to have may now be another's, as the row's title and date show."""
        known = self.findings.known
        shown = {old.id for old in known.values()}
        free = {(one.title, one.date): one for one in self.recalled.own.values() if one.id not in shown}
        for place, old in list(known.items()):
            row = self.items[place]
            has_left_it = row.date and old.url != row.url and (row.title, row.date) != (old.title, old.date)
            if has_left_it and not self.is_reread and (heir := free.pop((row.title, row.date), None)):
                self.findings.retired[row.identity], self.findings.aliases[row.identity] = old.id, heir.id
                known[place] = heir

    def compare(self, place: int, row: Item, old: Known) -> None:
        findings = self.findings
        if old.withdrawn:
            findings.changes.append(Change(old.id, self.rule.id, "restored"))
        if (row.title, row.url, row.date, row.fields) == (old.title, old.url, old.date, old.fields):
            return
        if self.has_lost_titles:
            return
        is_ours = old.found_by == self.rule.id or old.is_orphan
        if not self.is_reread and row.identity not in findings.aliases and changes.is_another_notice(row, old):
            self.part_from(place, row, old, is_ours)
            return
        new = old
        if is_ours:
            new = changes.corrected(row, old, self.rule.track_changes or self.is_reread)
            new = new._replace(url=self.link_for(row, old))
        # A field that no row has any more was lost in a redesign. One that the item's finder reads too is the finder's.
        theirs = [name for name in row.fields or () if f'"{name}"' in old.finders_fields]
        new = new._replace(fields=changes.with_fields(row, old, kept=[*self.lost_fields, *theirs]))
        if new == old:
            return
        findings.corrections[old.id] = new
        if self.is_reread:
            return
        if new.url != old.url:
            findings.relinked.add(old.id)
        if new._replace(url=old.url) != old:
            findings.amended[old.id] = old
        if self.rule.track_changes and self.snapshot.watched is not None:
            findings.changes += changes.changes(self.rule.id, old, new)

    def link_for(self, row: Item, old: Known) -> str:
        """A link stays as it was first seen, unless it has really changed."""
        has_lost_a_secret = self.is_reread and public_link(old.url, old.url) == row.url
        has_lost_a_secret |= self.rule.source.secrets.masked(old.url) == row.url
        if self.result.edited or has_lost_a_secret or row.identity in self.findings.aliases:
            return row.url
        if not self.snapshot.has_relinked or self.rule.dedupe_by == "title":
            return old.url
        is_same = link_identity(row.url, self.rule.ignore_params) == link_identity(old.url, self.rule.ignore_params)
        return old.url if is_same else row.url

    def part_from(self, place: int, row: Item, old: Known, is_ours: bool) -> None:
        """The row has a known link, but is another notice."""
        mark = digest_of(row)
        before = next((one for one in self.snapshot.seen if one.link == mark.link), None)
        has_turned = is_ours and old.listed
        if before:
            has_turned = before.title != mark.title and (before.day != mark.day or not (row.date and old.date))
        has_turned |= is_another_part(row.url, old.url)
        same = (one for one in self.recalled.own.values() if (one.title, one.date) == (row.title, row.date))
        if earlier := next(same, None):
            self.findings.known[place] = earlier
        elif has_turned:
            self.findings.retired[row.identity] = old.id
            del self.findings.known[place]

    def news(self, joint: Continuity) -> set[int]:
        result, scan, known = self.result, self.scan, self.findings.known
        # A pipeline may have changed an item's identity; `origins` has it as it was read.
        as_read = [result.origins.get(item.identity, item.identity) for item in self.items]
        if not result.before.has_read:
            inherited = {as_read[place] for place, old in known.items() if old.is_orphan}
            fresh = backlog.first_news(scan, inherited) if inherited else set()
            return {place for place, one in enumerate(as_read) if one in fresh}
        listed = {as_read[place] for place, old in known.items() if old.listed}
        last_run = dt.datetime.fromtimestamp(result.before.history.last_at, self.rule.timezone).date()
        old_rows = set() if joint.gap_since else backlog.backlog(scan, listed, result.edited, last_run)
        if result.is_changed:  # a filter that is lifted lets through rows that were there before
            seen = set(self.snapshot.seen)
            old_rows |= {row.identity for row, mark in zip(scan.rows, scan.marks, strict=True) if mark in seen}
        return {place for place, one in enumerate(as_read) if one not in old_rows}
