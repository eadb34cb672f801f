"""The pages behind the items."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    run, postgres = op.get_bind().exec_driver_sql, op.get_bind().dialect.name == "postgresql"
    # `links` is a JSON array, as text.
    run(f"""CREATE TABLE articles (
        item_id {"BIGINT" if postgres else "INTEGER"} PRIMARY KEY REFERENCES title_and_url (id) ON DELETE CASCADE,
        status TEXT NOT NULL,
        message TEXT,
        attempts INTEGER NOT NULL DEFAULT 1,
        fetched_at {"TIMESTAMPTZ" if postgres else "DATETIME"},
        text TEXT,
        content_hash TEXT,
        links TEXT
    )""")
    if not postgres:
        run("""CREATE TRIGGER items_forget_article AFTER DELETE ON title_and_url BEGIN
            DELETE FROM articles WHERE item_id = OLD.id;
        END""")
