"""Subscriptions by query and schedule, and to changes."""

from alembic import op

revision = "0009"
down_revision = "0008"

OLD_NAME, NEW_NAME = "kind_is_items_or_health", "kind_is_items_health_or_changes"


def upgrade() -> None:
    postgres = op.get_bind().dialect.name == "postgresql"
    time = "TIMESTAMPTZ" if postgres else "DATETIME"
    run = op.get_bind().exec_driver_sql
    for table, column in [
        ("subscriptions", "query TEXT"),
        ("subscriptions", "schedule TEXT"),
        ("subscriptions", f"cut_off_at {time}"),  # when the schedule last let what had gathered go
        ("subscriptions", "told_trouble TEXT"),  # the trouble that a crawl has reported already
        # A row points at an item or at a change, or else holds a message.
        ("outbox", "change_id BIGINT REFERENCES item_changes (id) ON DELETE CASCADE"),
        ("outbox", f"queued_at {time}"),
        ("outbox", "is_due BOOLEAN NOT NULL DEFAULT FALSE"),  # counts only with a schedule
        ("outbox", "was_refused BOOLEAN NOT NULL DEFAULT FALSE"),  # even in a message of its own
        ("outbox", "reached TEXT"),  # a JSON array of the recipients who have it, while others don't
    ]:
        run(f"ALTER TABLE {table} ADD COLUMN {column}")
    run("CREATE INDEX outbox_change ON outbox (change_id) WHERE change_id IS NOT NULL")
    if postgres:
        run(f"""ALTER TABLE subscriptions DROP CONSTRAINT IF EXISTS {OLD_NAME},
            ADD CONSTRAINT {NEW_NAME} CHECK (kind IN ('items', 'health', 'changes', ''))""")
    else:
        run("""CREATE TRIGGER changes_forget_outbox AFTER DELETE ON item_changes BEGIN
            DELETE FROM outbox WHERE change_id = OLD.id;
        END""")
        widen_check_in_place()


def widen_check_in_place() -> None:
    """This is SQLite's way to loosen a constraint. A rebuilt table would lose its users' columns and triggers."""
    run = op.get_bind().exec_driver_sql
    version = run("PRAGMA schema_version").scalar_one()
    run("PRAGMA writable_schema = ON")
    for old_and_new in [(OLD_NAME, NEW_NAME), ("'health',", "'health', 'changes',")]:
        run("UPDATE sqlite_master SET sql = replace(sql, ?, ?) WHERE name = 'subscriptions'", old_and_new)
    run(f"PRAGMA schema_version = {version + 1}")
    run("PRAGMA writable_schema = RESET")
