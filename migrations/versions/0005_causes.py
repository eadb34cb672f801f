"""What tracking needs: a rule's memory of its list, and the reason for its health as a code with facts."""

from alembic import op

revision = "0005"
down_revision = "0004"

# The words that were stored until now, and the cause that each stands for. The first that fits counts.
CAUSES = {
    "the list has shrunk": "shrunk",
    "rows are skipped": "rows_skipped",
    "rows have no readable date": "dates_gone",
    "partial: ": "later_page_fails",
    "bad_rule: ": "bad_rule",
    "no_items: ": "redesigned",
    "area_not_found: ": "redesigned",
    "timeout: ": "too_slow",
    "error: ": "error",
}


def upgrade() -> None:
    postgres = op.get_bind().dialect.name == "postgresql"
    finder = "strpos" if postgres else "instr"
    cases = " ".join(f"WHEN {finder}(reason, '{words}') > 0 THEN '{cause}'" for words, cause in CAUSES.items())
    for statement in [
        "ALTER TABLE rule_state ADD COLUMN cause TEXT",
        "ALTER TABLE rule_state ADD COLUMN facts TEXT",  # JSON: see rulecrawler/core/reasons.py
        "ALTER TABLE rule_state ADD COLUMN told_cause TEXT",
        "ALTER TABLE rule_state ADD COLUMN reading TEXT",  # JSON: see rulecrawler/tracking/memory.py
        "ALTER TABLE item_aliases ADD COLUMN rule_id BIGINT",  # the rule that met the item under this identity
        f"UPDATE rule_state SET cause = CASE {cases} ELSE 'no_page' END WHERE reason IS NOT NULL",
        *health_view(postgres),
    ]:
        op.get_bind().exec_driver_sql(statement)


def health_view(postgres: bool) -> list[str]:
    """Postgres replaces the view in place, so that its grants and the views built on it stay."""
    if postgres:
        now, minute = "now()", "to_char({} AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI')"
        two_intervals = "s.last_run_at + COALESCE(r.interval_minutes, 0) * interval '2 minutes'"
    else:
        now, minute = "datetime('now')", "substr({}, 1, 16)"
        two_intervals = "datetime(s.last_run_at, (2 * COALESCE(r.interval_minutes, 0)) || ' minutes')"
    no_run = f"s.health <> 'broken' AND s.run_overdue_at < {now} AND {two_intervals} < {now}"
    no_news = f"s.health = 'ok' AND s.news_overdue_at < {now}"
    view = f"""VIEW rule_health AS
        SELECT r.id AS rule_id, r.app_name, r.info_area,
            CASE WHEN NOT r.enabled THEN 'disabled' WHEN s.rule_id IS NULL THEN 'new'
                WHEN {no_run} OR {no_news} THEN 'stale' ELSE s.health END AS health,
            CASE WHEN NOT r.enabled THEN NULL
                WHEN {no_run} THEN 'no run since ' || {minute.format("s.last_run_at")} || ' UTC; is cron working?'
                WHEN {no_news} THEN 'nothing new since ' || {minute.format("s.last_news_at")}
                    || ' UTC, far longer than is usual here'
                ELSE s.reason END AS reason,
            s.last_ok_at,
            CASE WHEN NOT r.enabled THEN NULL WHEN {no_run} THEN 'no_run' WHEN {no_news} THEN 'no_news'
                ELSE s.cause END AS cause,
            CASE WHEN r.enabled THEN s.facts END AS facts,
            s.last_run_at,
            s.last_news_at
        FROM rules r LEFT JOIN rule_state s ON s.rule_id = r.id"""
    return [f"CREATE OR REPLACE {view}"] if postgres else ["DROP VIEW rule_health", f"CREATE {view}"]
