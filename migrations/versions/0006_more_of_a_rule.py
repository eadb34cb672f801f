"""Further columns of a rule: upkeep, paging and steps, fields and changes, and a stable name."""

from alembic import op

revision = "0006"
down_revision = "0005"

# Name, type and default. Each default leaves a rule as it was.
ADDED = [
    ("read_all_pages", "BOOLEAN", "FALSE"),
    ("auto_repair", "BOOLEAN", "FALSE"),
    ("first_page", "INTEGER", "1"),
    ("page_step", "INTEGER", "1"),
    ("next_page_url", "TEXT", "NULL"),
    ("steps_before", "TEXT", "NULL"),
    ("steps_after", "TEXT", "NULL"),
    ("render", "BOOLEAN", "FALSE"),
    ("page_url", "TEXT", "NULL"),
    ("fields", "TEXT", "NULL"),
    ("track_changes", "BOOLEAN", "FALSE"),
    ("recheck_days", "INTEGER", "0"),
    ("fetch_attachments", "BOOLEAN", "FALSE"),
    ("slug", "TEXT", "NULL"),
]
EARLIER = """app_name info_area enabled notes crawl_url encoding area_begin area_end item_regex item_selector
    remove_regex title_regex url_regex date_regex whole_match title_selector url_selector date_selector prefix
    date_format timezone include_regex exclude_regex dedupe_by ignore_params next_page_selector max_pages headers
    post_body proxy verify_tls interval_minutes allow_empty fetch_articles content_selector""".split()
COLUMNS = EARLIER + [name for name, _, _ in ADDED]
REMEMBER = (
    f"INSERT INTO rule_history (rule_id, operation, {', '.join(COLUMNS)})"
    f" VALUES (OLD.id, {{}}, {', '.join(f'OLD.{column}' for column in COLUMNS)});"
)


def upgrade() -> None:
    postgres = op.get_bind().dialect.name == "postgresql"
    columns = [
        f"ALTER TABLE {table} ADD COLUMN {name} {kind} DEFAULT {default}"
        for table in ("rules", "rule_history")
        for name, kind, default in ADDED
    ]
    unique_slugs = "CREATE UNIQUE INDEX rules_slug ON rules (slug) WHERE slug <> ''"
    for statement in [*columns, unique_slugs, *triggers(postgres)]:
        op.get_bind().exec_driver_sql(statement)


def triggers(postgres: bool) -> list[str]:
    if postgres:
        return [
            f"""CREATE OR REPLACE FUNCTION rulecrawler_remember_rule() RETURNS trigger LANGUAGE plpgsql
                SECURITY DEFINER SET search_path FROM CURRENT AS $$
                BEGIN {REMEMBER.format("TG_OP")} RETURN NULL; END $$"""
        ]
    return [
        "DROP TRIGGER rules_updated",
        "DROP TRIGGER rules_deleted",
        f"CREATE TRIGGER rules_updated AFTER UPDATE ON rules BEGIN {REMEMBER.format(repr('UPDATE'))} END",
        f"CREATE TRIGGER rules_deleted AFTER DELETE ON rules BEGIN {REMEMBER.format(repr('DELETE'))} END",
    ]
