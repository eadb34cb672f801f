"""A repair as it is proposed: the changes, what they read, and what speaks against them."""

from dataclasses import dataclass, field
from typing import Any

from rulecrawler.core.item import Item
from rulecrawler.core.remedies import Remedy
from rulecrawler.infer.repair.evidence import Evidence
from rulecrawler.infer.repair.result import Ground, Objection


@dataclass
class Repair:
    changes: dict[str, Any] = field(default_factory=dict)  # columns of `rules`; empty if there is no proposal
    items: list[Item] = field(default_factory=list)
    evidence: Evidence | None = None
    objections: list[Objection] = field(default_factory=list)  # why it is not proved, or why there is no proposal
    is_needed: bool = True
    remedy: Remedy = Remedy.EXPRESSIONS
    lost_fields: list[str] = field(default_factory=list)  # further fields that could not be carried over
    paging: dict[str, Any] = field(default_factory=dict)  # the further changes that would lead to a second page
    is_paged: bool = False  # a pager follows the list
    has_link_to_more: bool = False
    reservations: list[Objection] = field(default_factory=list)  # against a sound reading of another address

    @property
    def is_proved(self) -> bool:
        return bool(self.changes) and not self.objections

    @property
    def grounds(self) -> set[Ground]:
        return {objection.ground for objection in self.objections}

    @property
    def recognised(self) -> int:
        """How many known items it reads as they were read before."""
        return self.evidence.recognised if self.evidence else 0
