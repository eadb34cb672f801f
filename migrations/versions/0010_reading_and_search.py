"""The website's order, a new search index, and what readers need of fields, changes, attachments and rules.

The last come as further columns of the views that a read-only role was granted, so such a role needs no new grant.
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
    ("items_unhidden", "UPDATE OF hidden ON title_and_url", "OLD.hidden AND NOT NEW.hidden", REINDEX.format("NEW.id")),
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


INDEXES = [
    "CREATE INDEX items_changed_at ON title_and_url (changed_at) WHERE changed_at IS NOT NULL AND NOT hidden",
    "CREATE INDEX items_with_fields ON title_and_url (place) WHERE fields IS NOT NULL AND NOT hidden",
]


def upgrade() -> None:
    postgres = op.get_bind().dialect.name == "postgresql"
    for statement in [
        *empty_index(postgres),
        *(order_on_postgres() if postgres else order_on_sqlite()),
        *INDEXES,
        *replaced("shown_items", shown_items(postgres), postgres),
        *replaced("rule_names", rule_names(postgres), postgres),
        *triggers(postgres),
    ]:
        op.get_bind().exec_driver_sql(statement)


def empty_index(postgres: bool) -> list[str]:
    """The terms now have joints: see rulecrawler/search/words.py."""
    unindex = "UPDATE title_and_url SET indexed = FALSE WHERE indexed"
    if postgres:
        return ["TRUNCATE search_words", unindex]
    full_text = [f"INSERT INTO {table} ({table}) VALUES ('delete-all')" for table in ("search_titles", "search_texts")]
    return ["DELETE FROM search_words", "DELETE FROM search_stale", *full_text, unindex]


def place(row: str, postgres: bool) -> str:
    """One number that sorts the website: 22 bits of day, one for news before backlog, and 40 of id.

    The day is the item's date, but no later than the day it was first seen. Undated backlog has day 0, where that
    of rules comes before that of imports.
    """
    date = f"{row}delivery_date"
    if postgres:
        ordinal = "(LEAST(GREATEST({}, DATE '0001-01-01'), DATE '9999-12-31') - DATE '0001-01-01' + 1)"
        local_time = f"({row}first_seen AT TIME ZONE 'UTC') + {row}utc_offset * interval '1 minute'"
        seen = ordinal.format(f"CAST({local_time} AS date)")
        dated = f"(CASE WHEN {date} IS NOT NULL THEN {ordinal.format(date)} END)"
    else:
        ordinal = "CAST(julianday({}) - 1721424.5 AS INTEGER)"
        seen = f"""COALESCE({ordinal.format("date(first_seen, utc_offset || ' minutes')")}, 0)"""
        dated = ordinal.format(f"CASE WHEN {date} GLOB '????-??-??*' THEN substr({date}, 1, 10) END")
    return f"""(CAST(CASE WHEN {dated} <= {seen} THEN 2 * {dated} + 1
                          WHEN NOT {row}backlog THEN 2 * {seen} + 1
                          WHEN {row}found_by IS NULL THEN 0
                          WHEN {dated} IS NULL THEN 1
                          ELSE 2 * {seen} END AS BIGINT) << 40) + ({row}id & {2**40 - 1})"""


def order_on_postgres() -> list[str]:
    """A trigger takes over, since changing a generated column would drop the views that users built on it."""
    return [
        "ALTER TABLE title_and_url ALTER COLUMN place DROP EXPRESSION",
        f"""CREATE FUNCTION rulecrawler_place_item() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN NEW.place := {place("NEW.", postgres=True)}; RETURN NEW; END $$""",
        """CREATE TRIGGER items_place
            BEFORE INSERT OR UPDATE OF id, delivery_date, first_seen, utc_offset, backlog, found_by, place
            ON title_and_url FOR EACH ROW EXECUTE FUNCTION rulecrawler_place_item()""",
        "UPDATE title_and_url SET backlog = TRUE WHERE backlog AND delivery_date IS NULL AND found_by IS NOT NULL",
    ]


def order_on_sqlite() -> list[str]:
    """SQLite drops no column while anything may name it, so those things, a user's too, are made again afterwards."""
    connection = op.get_bind()
    in_the_way = connection.exec_driver_sql(
        """SELECT type, name, sql FROM sqlite_master
           WHERE type IN ('view', 'trigger') OR (type = 'index' AND tbl_name = 'title_and_url' AND sql LIKE '%place%')
           ORDER BY rowid"""
    ).all()
    quoted = connection.dialect.identifier_preparer.quote_identifier
    return [
        *(f"DROP {kind} IF EXISTS {quoted(name)}" for kind, name, _ in in_the_way),
        "ALTER TABLE title_and_url DROP COLUMN place",
        f"ALTER TABLE title_and_url ADD COLUMN place BIGINT GENERATED ALWAYS AS ({place('', postgres=False)}) VIRTUAL",
        """UPDATE listings SET place = (SELECT place FROM title_and_url WHERE id = item_id)
           WHERE item_id IN (SELECT id FROM title_and_url WHERE backlog)""",
        *(definition for _, _, definition in in_the_way),
    ]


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
            EXISTS (SELECT 1 FROM {changes}) AS has_history,
            (SELECT max(withdrawn_at) FROM listings WHERE item_id = t.id AND withdrawn_at IS NOT NULL
                AND NOT EXISTS (SELECT 1 FROM listings l JOIN rules r ON r.id = l.rule_id
                    WHERE l.item_id = t.id AND l.withdrawn_at IS NULL AND r.track_changes)) AS withdrawn_at,
            {json_rows([file_url, "name", "status", "NULL"], files, postgres)} AS attachments,
            {json_rows([file_url, "name", "status", "text"], files, postgres)} AS attachment_texts,
            {json_rows(["changed_at", "kind", "field", "old_value", "new_value"], changes, postgres)} AS changes
        FROM title_and_url t WHERE NOT hidden"""


def rule_names(postgres: bool) -> str:
    """A `crawl_url` may hold secrets in its login, its query and after a `;`."""
    former = """rule_history WHERE rule_id = r.id
        AND (app_name <> r.app_name OR COALESCE(info_area, '') <> COALESCE(r.info_area, ''))"""
    bare = "crawl_url"  # SQLite has no roles, so the website strips it there
    if postgres:
        bare = f"regexp_replace({without_login(bare, postgres)}, '[?;#].*', '')"
    first_page = f"replace({bare}, '{{page}}', CAST(COALESCE(first_page, 1) AS text))"
    return f"""SELECT id, app_name, COALESCE(info_area, '') AS info_area,
            {without_login("page_url", postgres)} AS page_url, {first_page} AS list_url,
            {json_rows(["app_name", "info_area"], former, postgres)} AS former_names
        FROM rules r"""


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
