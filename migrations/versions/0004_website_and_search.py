"""What the website reads: the items' order, the search index, and views that hold no secrets.

Triggers keep all of it true under plain SQL from any client, except the index itself, which takes Python to write.
For that they only clear `indexed`; rulecrawler/store/search.py does the rest.
"""

import uuid

from alembic import op

revision = "0004"
down_revision = "0003"

# An item shows under its own names, not a rule's, when no rule lists it or a deleted one does.
UNLISTED = """(NOT EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id)
    OR EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id
               AND NOT EXISTS (SELECT 1 FROM rules r WHERE r.id = l.rule_id)))"""
RELIST = f"UPDATE title_and_url SET unlisted = NOT unlisted WHERE {{}} AND unlisted <> {UNLISTED};"
RELIST_RULE = RELIST.format("id IN (SELECT item_id FROM listings WHERE rule_id IN ({}))")
PLACE_LISTING = """UPDATE listings SET place = (SELECT place FROM title_and_url WHERE id = NEW.item_id)
    WHERE item_id = NEW.item_id AND rule_id = NEW.rule_id;"""
REINDEX = "UPDATE title_and_url SET indexed = FALSE WHERE id IN ({});"

# Name, event, condition, body.
TRIGGERS = [
    (
        "items_changed",
        "UPDATE OF id, title, delivery_date, first_seen, utc_offset, backlog, found_by ON title_and_url",
        "NEW.title <> OLD.title OR NEW.place <> OLD.place",
        REINDEX.format("NEW.id")
        + "UPDATE listings SET place = NEW.place WHERE item_id = NEW.id AND place <> NEW.place;",
    ),
    ("items_unindex", "DELETE ON title_and_url", "TRUE", "DELETE FROM search_words WHERE item_id = OLD.id;"),
    ("articles_added", "INSERT ON articles", "NEW.text IS NOT NULL", REINDEX.format("NEW.item_id")),
    (
        "articles_changed",
        "UPDATE OF item_id, status, text ON articles",
        "COALESCE(NEW.text, '') <> COALESCE(OLD.text, '') OR NEW.item_id <> OLD.item_id"
        " OR (NEW.status = 'ok') <> (OLD.status = 'ok')",
        REINDEX.format("OLD.item_id, NEW.item_id"),
    ),
    ("articles_deleted", "DELETE ON articles", "OLD.text IS NOT NULL", REINDEX.format("OLD.item_id")),
    # The crawl gives `place` itself where nothing else is to be done, and so spares itself this trigger.
    ("listings_added", "INSERT ON listings", "NEW.place IS NULL", PLACE_LISTING + RELIST.format("id = NEW.item_id")),
    (
        "listings_moved",
        "UPDATE OF item_id, rule_id ON listings",
        "TRUE",
        PLACE_LISTING + RELIST.format("id IN (OLD.item_id, NEW.item_id)"),
    ),
    ("listings_deleted", "DELETE ON listings", "TRUE", RELIST.format("id = OLD.item_id")),
    ("rules_relist_added", "INSERT ON rules", "TRUE", RELIST_RULE.format("NEW.id")),
    ("rules_relist_moved", "UPDATE OF id ON rules", "NEW.id <> OLD.id", RELIST_RULE.format("OLD.id, NEW.id")),
    ("rules_relist_deleted", "DELETE ON rules", "TRUE", RELIST_RULE.format("OLD.id")),
]
AFTER_TRUNCATE = {
    "title_and_url": "DELETE FROM search_words;",
    "articles": REINDEX.format("SELECT item_id FROM search_words WHERE text IS NOT NULL"),
    "listings": RELIST.format("TRUE"),
    "rules": RELIST.format("TRUE"),
}


def upgrade() -> None:
    postgres = op.get_bind().dialect.name == "postgresql"
    for statement in [*order(postgres), *index(postgres), *views(postgres), *triggers(postgres)]:
        op.get_bind().exec_driver_sql(statement)


def place(postgres: bool) -> str:
    """One number that sorts the website: 22 bits of day, one for news before backlog, and 40 of id.

    The day is the item's date, but no later than the day it was first seen; day 0 is for undated imports.
    """
    if postgres:
        ordinal = "(LEAST(GREATEST({}, DATE '0001-01-01'), DATE '9999-12-31') - DATE '0001-01-01' + 1)"
        seen = ordinal.format("CAST((first_seen AT TIME ZONE 'UTC') + utc_offset * interval '1 minute' AS date)")
        dated = f"(CASE WHEN delivery_date IS NOT NULL THEN {ordinal.format('delivery_date')} END)"
    else:
        ordinal = "CAST(julianday({}) - 1721424.5 AS INTEGER)"
        seen = f"COALESCE({ordinal.format('''date(first_seen, utc_offset || ' minutes')''')}, 0)"
        dated = ordinal.format("CASE WHEN delivery_date GLOB '????-??-??*' THEN substr(delivery_date, 1, 10) END")
    return f"""(CAST(CASE WHEN {dated} <= {seen} THEN 2 * {dated} + 1
                          WHEN NOT backlog THEN 2 * {seen} + 1
                          WHEN found_by IS NOT NULL THEN 2 * {seen}
                          ELSE 0 END AS BIGINT) << 40) + (id & {2**40 - 1})"""


def order(postgres: bool) -> list[str]:
    add = "ALTER TABLE title_and_url ADD COLUMN"
    return [
        f"{add} utc_offset INTEGER NOT NULL DEFAULT 0",  # minutes: RULECRAWLER_TIMEZONE's, at `first_seen`
        f"{add} backlog BOOLEAN NOT NULL DEFAULT FALSE",  # from a rule's first run, or an import
        f"{add} unlisted BOOLEAN NOT NULL DEFAULT TRUE",
        f"{add} indexed BOOLEAN NOT NULL DEFAULT FALSE",
        f"{add} place BIGINT GENERATED ALWAYS AS ({place(postgres)}) {'STORED' if postgres else 'VIRTUAL'}",
        "ALTER TABLE listings ADD COLUMN place BIGINT",
        "DROP INDEX listings_rule",
        "UPDATE listings SET place = (SELECT place FROM title_and_url WHERE id = item_id)",
        "CREATE INDEX listings_place ON listings (rule_id, place)",
        "CREATE INDEX listings_arrival ON listings (rule_id, first_seen)",
        RELIST.format("TRUE"),
        "CREATE INDEX items_place ON title_and_url (place) WHERE NOT hidden",
        "CREATE INDEX items_arrival ON title_and_url (backlog, first_seen) WHERE NOT hidden",
        """CREATE INDEX items_unlisted ON title_and_url (app_name, COALESCE(info_area, ''), place)
           WHERE unlisted AND NOT hidden""",
        "CREATE INDEX items_unindexed ON title_and_url (place) WHERE NOT indexed",
        # The ids of feed entries derive from this, so that they outlast a move to another address or database.
        "CREATE TABLE site (uuid TEXT NOT NULL)",
        f"INSERT INTO site (uuid) VALUES ('{uuid.uuid4()}')",
    ]


def index(postgres: bool) -> list[str]:
    """`title` and `text` hold terms between spaces: see rulecrawler/words.py."""
    if postgres:
        return [
            """CREATE TABLE search_words (
                item_id BIGINT PRIMARY KEY, place BIGINT NOT NULL,
                title TEXT COLLATE "C" NOT NULL, text TEXT COLLATE "C"
            )""",
            "CREATE INDEX search_words_place ON search_words (place)",
            "CREATE INDEX search_words_text_place ON search_words (place) WHERE text IS NOT NULL",
            "CREATE INDEX search_titles ON search_words USING gin (string_to_array(title, ' '))",
            """CREATE INDEX search_texts ON search_words USING gin (string_to_array(title || text, ' '))
               WHERE text IS NOT NULL""",
        ]
    # The rowid is the item's place, so matches come in the website's order. The content is empty on purpose:
    # a dump by Python's iterdump can't be restored if a virtual table shows any rows.
    full_text = """CREATE VIRTUAL TABLE {} USING fts5 (
        words, content = search_nothing, detail = none, columnsize = 0, tokenize = "ascii tokenchars '+#'"
    )"""
    return [
        """CREATE TABLE search_words (
            item_id INTEGER PRIMARY KEY, place BIGINT NOT NULL, title TEXT NOT NULL, text TEXT
        )""",
        "CREATE TABLE search_nothing (words TEXT)",
        full_text.format("search_titles"),
        full_text.format("search_texts"),
        # Some clients refuse a trigger that writes to a virtual table, so what must leave those two waits here.
        "CREATE TABLE search_stale (place BIGINT NOT NULL, title TEXT NOT NULL, text TEXT)",
        """CREATE TRIGGER search_words_deleted AFTER DELETE ON search_words BEGIN
            INSERT INTO search_stale (place, title, text) VALUES (OLD.place, OLD.title, OLD.text);
        END""",
    ]


def views(postgres: bool) -> list[str]:
    url = "regexp_replace(url, '^([^/?#]*//)[^/?#]*@', '\\1')" if postgres else "url"  # SQLite has no roles
    return [
        "CREATE VIEW rule_names AS SELECT id, app_name, COALESCE(info_area, '') AS info_area FROM rules",
        f"""CREATE VIEW shown_items AS
            SELECT id, app_name, COALESCE(info_area, '') AS info_area, title, {url} AS url, delivery_date, first_seen,
                backlog, unlisted, indexed, place
            FROM title_and_url WHERE NOT hidden""",
    ]


def triggers(postgres: bool) -> list[str]:
    if not postgres:
        return [
            f"CREATE TRIGGER {name} AFTER {event} WHEN {when} BEGIN {body} END" for name, event, when, body in TRIGGERS
        ]
    every = [(name, f"{event} FOR EACH ROW WHEN ({when})", body) for name, event, when, body in TRIGGERS]
    every += [(f"{table}_truncated", f"TRUNCATE ON {table}", body) for table, body in AFTER_TRUNCATE.items()]
    return [
        statement
        for name, event, body in every
        for statement in (
            f"""CREATE FUNCTION rulecrawler_{name}() RETURNS trigger LANGUAGE plpgsql
                SECURITY DEFINER SET search_path FROM CURRENT AS $$ BEGIN {body} RETURN NULL; END $$""",
            f"CREATE TRIGGER {name} AFTER {event} EXECUTE FUNCTION rulecrawler_{name}()",
        )
    ]
