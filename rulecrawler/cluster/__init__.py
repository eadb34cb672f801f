"""Many machines: workers that take shards of hosts from a Procrastinate queue in the same Postgres."""

GRACE = 10  # seconds that a crawl gets to store what has finished, once it is told to stop
