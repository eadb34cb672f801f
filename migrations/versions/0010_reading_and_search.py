"""What the website and search need for fields, changes and attachments.

It all comes as further columns of the views that a read-only role was granted, so such a role needs no new grant.
A column that a query doesn't name costs it nothing.
"""

from alembic import op

revision = "0010"
down_revision = "0009"

REINDEX = "UPDATE title_and_url SET indexed = FALSE WHERE id IN ({});"

# Name, event, condition, body.
TRIGGERS = [
    (
        "items_fields_changed",
        "UPDATE OF fields ON title_and_url",
        "COALESCE(NEW.fields, '') <> COALESCE(OLD.fields, '')",
        REINDEX.format("NEW.id"),
    ),
    ("attachments_added", "INSERT ON attachments", "TRUE", REINDEX.format("NEW.item_id")),
    (
        "attachments_changed",
        "UPDATE OF item_id, name, text ON attachments",
        "COALESCE(NEW.text, '') <> COALESCE(OLD.text, '') OR COALESCE(NEW.name, '') <> COALESCE(OLD.name, '')"
        " OR NEW.item_id <> OLD.item_id",
        REINDEX.format("OLD.item_id, NEW.item_id"),
    ),
    ("attachments_deleted", "DELETE ON attachments", "TRUE", REINDEX.format("OLD.item_id")),
]
AFTER_TRUNCATE = (
    "attachments_truncated",
    "TRUNCATE ON attachments",
    REINDEX.format("SELECT item_id FROM search_words WHERE text IS NOT NULL"),
)


def upgrade() -> None:
    postgres = op.get_bind().dialect.name == "postgresql"
    for statement in [*replaced("shown_items", shown_items(postgres), postgres), *triggers(postgres)]:
        op.get_bind().exec_driver_sql(statement)


def replaced(view: str, query: str, postgres: bool) -> list[str]:
    """Postgres replaces a view in place, so that its grants stay."""
    if postgres:
        return [f"CREATE OR REPLACE VIEW {view} AS {query}"]
    return [f"DROP VIEW {view}", f"CREATE VIEW {view} AS {query}"]


def without_login(url: str, postgres: bool) -> str:
    return f"regexp_replace({url}, '^([^/?#]*//)[^/?#]*@', '\\1')" if postgres else url  # SQLite has no roles


def json_rows(columns: list[str], source: str, postgres: bool) -> str:
    """A subquery that gives rows as a JSON array of arrays, in no order, each with its id in front."""
    if postgres:
        return f"(SELECT CAST(json_agg(json_build_array(id, {', '.join(columns)})) AS text) FROM {source})"
    texts = ", ".join(f"CAST({column} AS text)" for column in columns)
    return f"(SELECT json_group_array(json_array(id, {texts})) FROM {source})"


def shown_items(postgres: bool) -> str:
    """An item is withdrawn once no rule that tracks changes has it on its list any more."""
    files, changes = "attachments WHERE item_id = t.id", "item_changes WHERE item_id = t.id"
    file_url = without_login("url", postgres)
    return f"""SELECT id, app_name, COALESCE(info_area, '') AS info_area, title,
            {without_login("url", postgres)} AS url, delivery_date, first_seen, backlog, unlisted, indexed, place,
            fields, changed_at,
            EXISTS (SELECT 1 FROM {changes} AND kind = 'changed') AS amended,
            (SELECT max(withdrawn_at) FROM listings WHERE item_id = t.id AND withdrawn_at IS NOT NULL
                AND NOT EXISTS (SELECT 1 FROM listings l JOIN rules r ON r.id = l.rule_id
                    WHERE l.item_id = t.id AND l.withdrawn_at IS NULL AND r.track_changes)) AS withdrawn_at,
            {json_rows([file_url, "name", "status"], files, postgres)} AS attachments,
            {json_rows([file_url, "name", "text"], files, postgres)} AS attachment_texts,
            {json_rows(["changed_at", "kind", "field", "old_value", "new_value"], changes, postgres)} AS changes
        FROM title_and_url t WHERE NOT hidden"""


def triggers(postgres: bool) -> list[str]:
    if not postgres:
        return [
            f"CREATE TRIGGER {name} AFTER {event} WHEN {when} BEGIN {body} END" for name, event, when, body in TRIGGERS
        ]
    for_rows = [(name, f"{event} FOR EACH ROW WHEN ({when})", body) for name, event, when, body in TRIGGERS]
    statements = []
    for name, event, body in [*for_rows, AFTER_TRUNCATE]:
        statements += [
            f"""CREATE FUNCTION rulecrawler_{name}() RETURNS trigger LANGUAGE plpgsql
                SECURITY DEFINER SET search_path FROM CURRENT AS $$ BEGIN {body} RETURN NULL; END $$""",
            f"CREATE TRIGGER {name} AFTER {event} EXECUTE FUNCTION rulecrawler_{name}()",
        ]
    return statements
