"""The spider's arguments: which rules a crawl is to consider."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from rulecrawler.core.text.display import one_line
from rulecrawler.store.db.locks import BUCKETS


@dataclass(frozen=True)
class Selection:
    ids: frozenset[int] = frozenset()
    app: str | None = None
    shard: int = 1
    shards: int = 1

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, str]) -> "Selection":
        """Raises ValueError."""
        # Scrapyd passes `_job`.
        if unknown := [name for name in arguments if name not in ("rule", "app", "shard") and name[:1] != "_"]:
            raise ValueError(f"-a {one_line(unknown[0])}= is unknown; there are rule=, app= and shard=")
        ids = str(arguments.get("rule", "")).replace(",", " ").split()
        if "rule" in arguments and not (ids and all(re.fullmatch("[0-9]{1,18}", i) for i in ids)):
            raise ValueError("-a rule= takes the ids of rules, as in rule=3,12")
        shard = re.fullmatch("([0-9]{1,3})/([0-9]{1,3})", arguments.get("shard", "1/1"))
        if not shard or not 1 <= int(shard[1]) <= int(shard[2]) <= BUCKETS:
            raise ValueError(f"-a shard= takes K/N, as in shard=1/4, with K from 1 to N and N up to {BUCKETS}")
        return cls(frozenset(map(int, ids)), arguments.get("app"), int(shard[1]), int(shard[2]))

    def takes(self, rule_id: int, app_name: str, enabled: bool, bucket: int) -> bool:
        return (
            (rule_id in self.ids if self.ids else bool(enabled))
            and self.app in (None, app_name)
            and bucket % self.shards == self.shard - 1
        )
