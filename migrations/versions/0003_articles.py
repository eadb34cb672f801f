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
    # An article is read again once its item's link has been mended.
    when, reread = "NEW.url <> OLD.url", "UPDATE articles SET attempts = 0 WHERE item_id = NEW.id;"
    if postgres:
        run(f"""CREATE FUNCTION rulecrawler_reread_article() RETURNS trigger LANGUAGE plpgsql
            SECURITY DEFINER SET search_path FROM CURRENT AS $$ BEGIN {reread} RETURN NULL; END $$""")
        run(f"""CREATE TRIGGER items_reread_article AFTER UPDATE OF url ON title_and_url
            FOR EACH ROW WHEN ({when}) EXECUTE FUNCTION rulecrawler_reread_article()""")
    else:
        run(f"CREATE TRIGGER items_reread_article AFTER UPDATE OF url ON title_and_url WHEN {when} BEGIN {reread} END")
        run("""CREATE TRIGGER items_forget_article AFTER DELETE ON title_and_url BEGIN
            DELETE FROM articles WHERE item_id = OLD.id;
        END""")
