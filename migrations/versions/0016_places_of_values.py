"""Indexes by which a comparison can lead a search. A changed schedule starts anew."""

from alembic import op

revision = "0016"
down_revision = "0015"

VALUES = "VIEW shown_values AS SELECT item_id, name, kind, amount, words, place FROM search_values"
EVENT, CONDITION = "UPDATE OF schedule ON subscriptions", "COALESCE(NEW.schedule, '') <> COALESCE(OLD.schedule, '')"
START_ANEW = "UPDATE subscriptions SET cut_off_at = {} WHERE id = NEW.id;"


def upgrade() -> None:
    statements = [
        "ALTER TABLE search_values ADD COLUMN place BIGINT",
        "UPDATE title_and_url SET indexed = FALSE WHERE id IN (SELECT item_id FROM search_values)",
        "DROP INDEX search_values_amount",
        "CREATE INDEX search_values_amount ON search_values (name, amount, item_id, kind, place)",
        "CREATE INDEX items_date ON title_and_url (delivery_date, place) WHERE NOT hidden",
    ]
    if op.get_bind().dialect.name == "postgresql":
        statements += [
            f"CREATE OR REPLACE {VALUES} WHERE (SELECT has_table_privilege(CAST('shown_items' AS regclass), 'SELECT'))",
            f"""CREATE FUNCTION rulecrawler_schedule_changed() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
                SET search_path FROM CURRENT AS $$ BEGIN {START_ANEW.format("now()")} RETURN NULL; END $$""",
            f"""CREATE TRIGGER schedule_changed AFTER {EVENT} FOR EACH ROW WHEN ({CONDITION})
                EXECUTE FUNCTION rulecrawler_schedule_changed()""",
        ]
    else:
        body = START_ANEW.format("CURRENT_TIMESTAMP")
        statements += [
            "DROP VIEW shown_values",
            f"CREATE {VALUES}",
            f"CREATE TRIGGER schedule_changed AFTER {EVENT} WHEN {CONDITION} BEGIN {body} END",
        ]
    for statement in statements:
        op.get_bind().exec_driver_sql(statement, execution_options={"no_parameters": True})
