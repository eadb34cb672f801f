"""Many machines: workers that take shards of hosts from a Procrastinate queue in the same Postgres."""
