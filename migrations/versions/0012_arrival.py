"""What the API and the metrics read, and the locks that keep a cursor from passing an uncommitted row."""

from alembic import op

revision = "0012"
down_revision = "0011"

LOCK_TAGS = {"title_and_url": 0x7269, "item_changes": 0x7263}  # see rulecrawler/store/cursors.py
VIEWS = {
    "shown_changes": "SELECT id, item_id, rule_id, changed_at, kind, field, old_value, new_value FROM item_changes",
    "alert_figures": """SELECT
        (SELECT count(*) FROM outbox o JOIN subscriptions s ON s.id = o.subscription_id
         WHERE s.enabled AND o.sent_at IS NULL) AS waiting,
        (SELECT count(*) FROM subscriptions WHERE enabled AND last_error IS NOT NULL) AS failing""",
}


def upgrade() -> None:
    postgres = op.get_bind().dialect.name == "postgresql"
    for statement in on_postgres() if postgres else [f"CREATE VIEW {name} AS {rows}" for name, rows in VIEWS.items()]:
        op.get_bind().exec_driver_sql(statement)


def on_postgres() -> list[str]:
    """The views show their rows to whoever may read the items, so the website's role needs no new grant."""
    statements = []
    for name, rows in VIEWS.items():
        statements += [
            f"""CREATE VIEW {name} WITH (security_barrier) AS
                {rows} WHERE (SELECT has_table_privilege(CAST('shown_items' AS regclass), 'SELECT'))""",
            f"GRANT SELECT ON {name} TO PUBLIC",
        ]
    for table, tag in LOCK_TAGS.items():
        # A shared lock makes nobody wait. It is taken once in a transaction, before the first id is drawn.
        statements += [
            f"""CREATE FUNCTION rulecrawler_{table}_arriving() RETURNS trigger LANGUAGE plpgsql
                SECURITY DEFINER SET search_path FROM CURRENT AS $$
                BEGIN
                    IF current_setting('rulecrawler.{table}', TRUE) IS DISTINCT FROM 'arriving' THEN
                        PERFORM pg_advisory_xact_lock_shared({tag << 48} + COALESCE(
                            pg_sequence_last_value(CAST(pg_get_serial_sequence('{table}', 'id') AS regclass)), 0));
                        PERFORM set_config('rulecrawler.{table}', 'arriving', TRUE);
                    END IF;
                    RETURN NULL;
                END $$""",
            f"""CREATE TRIGGER {table}_arriving BEFORE INSERT ON {table}
                FOR EACH STATEMENT EXECUTE FUNCTION rulecrawler_{table}_arriving()""",
        ]
    return statements
