"""What a crawl's upkeep has tried and changed."""

from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    postgres = op.get_bind().dialect.name == "postgresql"
    moment = "TIMESTAMPTZ" if postgres else "TIMESTAMP"
    for statement in [
        # `version` is the row of `rule_history` that undoes the repair. `changes` is JSON.
        f"""CREATE TABLE repairs (
            version BIGINT PRIMARY KEY,
            rule_id BIGINT NOT NULL,
            made_at {moment} NOT NULL,
            remedy TEXT NOT NULL,
            changes TEXT NOT NULL,
            lost_fields TEXT NOT NULL)""",
        "CREATE INDEX repairs_rule ON repairs (rule_id)",
        # One row for each rule that has had trouble: see rulecrawler/tracking/trouble.py.
        "CREATE TABLE upkeep (rule_id BIGINT PRIMARY KEY, memory TEXT NOT NULL)",
    ]:
        op.get_bind().exec_driver_sql(statement)
