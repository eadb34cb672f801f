"""Whole notices, typed values of fields, tags, related items, reminders, retention and kept robots.txt files."""

from alembic import op

revision = "0015"
down_revision = "0014"

LAST_REPAIR = "SELECT max(made_at) FROM repairs WHERE rule_id = r.id"

RULE_COLUMNS = [
    "summary_selector TEXT",
    "linkless BOOLEAN",
    "tags TEXT",
    "group_by TEXT",
    "max_interval_minutes INTEGER",
    "keep_days INTEGER",
]
REMEMBERED = (
    """app_name info_area enabled notes crawl_url encoding area_begin area_end item_regex item_selector
    remove_regex title_regex url_regex date_regex whole_match title_selector url_selector date_selector prefix
    date_format timezone include_regex exclude_regex dedupe_by ignore_params next_page_selector max_pages headers
    post_body proxy verify_tls interval_minutes allow_empty fetch_articles content_selector read_all_pages auto_repair
    first_page page_step next_page_url steps_before steps_after render page_url fields track_changes recheck_days
    fetch_attachments slug private""".split()
    + [column.split()[0] for column in RULE_COLUMNS]
)
REMEMBER = (
    f"INSERT INTO rule_history (rule_id, operation, {', '.join(REMEMBERED)})"
    f" VALUES (OLD.id, {{}}, {', '.join(f'OLD.{column}' for column in REMEMBERED)});"
)
OLD_CHECK, NEW_CHECK = "kind_is_items_health_or_changes", "kind_is_items_health_changes_or_reminders"
UNGROUP = "UPDATE title_and_url SET group_key = NULL WHERE group_key IS NOT NULL AND id IN ({});"

# Name, event, condition, body.
TRIGGERS = [
    (
        "items_summary_changed",
        "UPDATE OF summary ON title_and_url",
        "COALESCE(NEW.summary, '') <> COALESCE(OLD.summary, '')",
        "UPDATE title_and_url SET indexed = FALSE WHERE id = NEW.id;",
    ),
    (
        "items_regroup",
        "UPDATE OF title, fields, changed_at ON title_and_url",
        "OLD.group_key IS NOT NULL",
        UNGROUP.format("NEW.id"),
    ),
    (
        "rules_regroup",
        "UPDATE OF group_by ON rules",
        "COALESCE(NEW.group_by, '') <> COALESCE(OLD.group_by, '')",
        """UPDATE title_and_url SET group_key = NULL, group_id = NULL
           WHERE id IN (SELECT item_id FROM listings WHERE rule_id = NEW.id);""",
    ),
]


def upgrade() -> None:
    postgres = op.get_bind().dialect.name == "postgresql"
    for statement in [*tables(postgres), *views(postgres), *triggers(postgres), *empty_index(postgres)]:
        op.get_bind().exec_driver_sql(statement, execution_options={"no_parameters": True})
    if not postgres:
        widen_check_in_place()


def tables(postgres: bool) -> list[str]:
    time = "TIMESTAMPTZ" if postgres else "DATETIME"
    columns = {
        "rules": [f"{column} DEFAULT FALSE" if "BOOLEAN" in column else column for column in RULE_COLUMNS],
        "rule_history": RULE_COLUMNS,
        # `group_key` is NULL until an item of a rule with `group_by` has been compared with the others.
        "title_and_url": ["summary TEXT", "group_id BIGINT", "group_key TEXT"],
        "articles": ["html TEXT"],
        "subscriptions": ["name TEXT", "remind_field TEXT", "remind_days TEXT"],
        # `earlier` is an amended item as it was, in JSON. A reminder is for so many days before a day.
        "outbox": ["earlier TEXT", "remind_day DATE", "remind_days INTEGER"],
        "rule_state": [f"next_run_at {time}"],
    }
    statements = [f"ALTER TABLE {table} ADD COLUMN {one}" for table, added in columns.items() for one in added]
    statements += [
        "CREATE INDEX items_group ON title_and_url (group_id) WHERE group_id IS NOT NULL",
        "CREATE INDEX items_group_key ON title_and_url (group_key) WHERE group_key IS NOT NULL",
        # `amount` is a number, or a date as days since the year 1. `words` are a value's search terms.
        """CREATE TABLE search_values (
            item_id BIGINT NOT NULL REFERENCES title_and_url (id) ON DELETE CASCADE, name TEXT NOT NULL,
            kind TEXT NOT NULL, amount DOUBLE PRECISION, words TEXT NOT NULL, PRIMARY KEY (item_id, name))""",
        "CREATE INDEX search_values_amount ON search_values (name, amount, item_id) WHERE amount IS NOT NULL",
        f"CREATE TABLE expired_items (identity TEXT PRIMARY KEY){'' if postgres else ' WITHOUT ROWID'}",
        f"CREATE TABLE robots_files (origin TEXT PRIMARY KEY, body TEXT NOT NULL, fetched_at {time} NOT NULL)",
    ]
    if postgres:
        statements.append(f"""ALTER TABLE subscriptions DROP CONSTRAINT IF EXISTS {OLD_CHECK},
            ADD CONSTRAINT {NEW_CHECK} CHECK (kind IN ('items', 'health', 'changes', 'reminders', ''))""")
    return statements


def views(postgres: bool) -> list[str]:
    """The website's role needs no new grant: it gets further columns, and a view for whoever may read the items."""
    values = "CREATE VIEW shown_values AS SELECT item_id, name, kind, amount, words FROM search_values"
    statements = [
        *with_columns(
            "shown_items", "title_and_url t", "t.summary, t.group_id, t.group_key LIKE 'title %' AS is_repost"
        ),
        *with_columns("rule_names", "rules r", f"r.tags, r.fields, ({LAST_REPAIR}) AS repaired_at"),
    ]
    if not postgres:
        return [*statements, values]
    return [
        *statements,
        f"{values} WHERE (SELECT has_table_privilege(CAST('shown_items' AS regclass), 'SELECT'))",
        "GRANT SELECT ON shown_values TO PUBLIC",
    ]


def with_columns(view: str, source: str, columns: str) -> list[str]:
    """`source` is what the view's outermost FROM names. Postgres replaces a view in place, so that its grants stay."""
    run = op.get_bind().exec_driver_sql
    if op.get_bind().dialect.name == "postgresql":
        start, old = [], f"CREATE OR REPLACE VIEW {view} AS " + run(f"SELECT pg_get_viewdef('{view}')").scalar_one()
    else:
        start, old = [f"DROP VIEW {view}"], run(f"SELECT sql FROM sqlite_master WHERE name = '{view}'").scalar_one()
    before, _, after = old.rpartition(f"FROM {source}")
    return [*start, f"{before}, {columns} FROM {source}{after}"]


def triggers(postgres: bool) -> list[str]:
    if not postgres:
        return [
            "DROP TRIGGER rules_updated",
            "DROP TRIGGER rules_deleted",
            f"CREATE TRIGGER rules_updated AFTER UPDATE ON rules BEGIN {REMEMBER.format(repr('UPDATE'))} END",
            f"CREATE TRIGGER rules_deleted AFTER DELETE ON rules BEGIN {REMEMBER.format(repr('DELETE'))} END",
            """CREATE TRIGGER items_forget_values AFTER DELETE ON title_and_url
                BEGIN DELETE FROM search_values WHERE item_id = OLD.id; END""",
            *(f"CREATE TRIGGER {name} AFTER {on} WHEN {when} BEGIN {body} END" for name, on, when, body in TRIGGERS),
        ]
    function = """CREATE OR REPLACE FUNCTION rulecrawler_{}() RETURNS trigger LANGUAGE plpgsql
        SECURITY DEFINER SET search_path FROM CURRENT AS $$ BEGIN {} RETURN NULL; END $$""".format
    statements = [function("remember_rule", REMEMBER.format("TG_OP"))]
    for name, event, when, body in TRIGGERS:
        statements += [
            function(name, body),
            f"CREATE TRIGGER {name} AFTER {event} FOR EACH ROW WHEN ({when}) EXECUTE FUNCTION rulecrawler_{name}()",
        ]
    return statements


def empty_index(postgres: bool) -> list[str]:
    """The terms now have keys for prefixes, and the values of fields are indexed."""
    unindex = "UPDATE title_and_url SET indexed = FALSE WHERE indexed"
    if postgres:
        return ["TRUNCATE search_words", unindex]
    full_text = [f"INSERT INTO {table} ({table}) VALUES ('delete-all')" for table in ("search_titles", "search_texts")]
    return ["DELETE FROM search_words", "DELETE FROM search_stale", *full_text, unindex]


def widen_check_in_place() -> None:
    """This is SQLite's way to loosen a constraint. A rebuilt table would lose its users' columns and triggers."""
    run = op.get_bind().exec_driver_sql
    version = run("PRAGMA schema_version").scalar_one()
    run("PRAGMA writable_schema = ON")
    for old_and_new in [(OLD_CHECK, NEW_CHECK), ("'changes',", "'changes', 'reminders',")]:
        run("UPDATE sqlite_master SET sql = replace(sql, ?, ?) WHERE name = 'subscriptions'", old_and_new)
    run(f"PRAGMA schema_version = {version + 1}")
    run("PRAGMA writable_schema = RESET")
