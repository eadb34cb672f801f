"""Private rules, users' tokens and logins, subscriptions that follow a new name, and the pace of alerts."""

from alembic import op

revision = "0013"
down_revision = "0012"

COLUMNS = """app_name info_area enabled notes crawl_url encoding area_begin area_end item_regex item_selector
    remove_regex title_regex url_regex date_regex whole_match title_selector url_selector date_selector prefix
    date_format timezone include_regex exclude_regex dedupe_by ignore_params next_page_selector max_pages headers
    post_body proxy verify_tls interval_minutes allow_empty fetch_articles content_selector read_all_pages auto_repair
    first_page page_step next_page_url steps_before steps_after render page_url fields track_changes recheck_days
    fetch_attachments slug private""".split()
REMEMBER = (
    f"INSERT INTO rule_history (rule_id, operation, {', '.join(COLUMNS)})"
    f" VALUES (OLD.id, {{}}, {', '.join(f'OLD.{column}' for column in COLUMNS)});"
)
REQUEST = ("crawl_url", "next_page_url", "headers", "post_body", "steps_before", "steps_after")


def upgrade() -> None:
    postgres = op.get_bind().dialect.name == "postgresql"
    for statement in [*tables(postgres), *history(postgres), *views(postgres), *renaming(postgres)]:
        op.get_bind().exec_driver_sql(statement, execution_options={"no_parameters": True})


def tables(postgres: bool) -> list[str]:
    time = "TIMESTAMPTZ" if postgres else "DATETIME"
    return [
        "ALTER TABLE rules ADD COLUMN private BOOLEAN",
        "ALTER TABLE rule_history ADD COLUMN private BOOLEAN",
        # `login` is the column by which the rule logs in, or ''. That holds while its request is `request`.
        "CREATE TABLE rule_logins (rule_id BIGINT PRIMARY KEY, request TEXT NOT NULL, login TEXT NOT NULL)",
        "ALTER TABLE console_users ADD COLUMN token_hash TEXT",
        "ALTER TABLE console_users ADD COLUMN feed_token_hash TEXT",
        # A login holds while its user has the same password.
        f"""CREATE TABLE console_logins (
            hash TEXT PRIMARY KEY, name TEXT NOT NULL, password_hash TEXT NOT NULL, ends_at {time} NOT NULL)""",
        # `recipient` is a digest that stands for a robot or a chat, and `free_at` is in Unix seconds.
        "CREATE TABLE send_turns (recipient TEXT PRIMARY KEY, free_at DOUBLE PRECISION NOT NULL)",
    ]


def history(postgres: bool) -> list[str]:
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


def views(postgres: bool) -> list[str]:
    """On Postgres two of them show their rows to whoever may read the items, so that role needs no new grant."""
    for_readers = {
        "private_rules": private_rules(),
        "reader_tokens": """SELECT token_hash AS hash FROM console_users WHERE token_hash IS NOT NULL
            UNION ALL SELECT feed_token_hash FROM console_users WHERE feed_token_hash IS NOT NULL""",
    }
    statements = [f"CREATE VIEW rule_requests AS {rule_requests()}"]
    if not postgres:
        return statements + [f"CREATE VIEW {name} AS {rows}" for name, rows in for_readers.items()]
    for name, rows in for_readers.items():
        statements += [
            f"""CREATE VIEW {name} WITH (security_barrier) AS SELECT * FROM ({rows}) v
                WHERE (SELECT has_table_privilege(CAST('shown_items' AS regclass), 'SELECT'))""",
            f"GRANT SELECT ON {name} TO PUBLIC",
        ]
    return [*statements, f"CREATE OR REPLACE VIEW rule_names AS {rule_names()}"]


def rule_requests() -> str:
    """Every rule, a deleted one as it last was. `login` is NULL until a crawl has judged the request."""
    listed = ", ".join(("private", *REQUEST))
    request = " || '|' || ".join(f"COALESCE(r.{column}, '')" for column in REQUEST)
    addresses = "lower(r.crawl_url || COALESCE(r.next_page_url, ''))"
    signs = [f"COALESCE(r.{column}, '') <> ''" for column in REQUEST[2:]]
    signs += [f"{addresses} LIKE '%{sign}%'" for sign in ("@", "{secret:", "pass%=", "pwd%=")]
    return f"""SELECT r.*, ({" OR ".join(signs)}) AS may_log_in,
            CASE WHEN l.request = {request} THEN l.login END AS login
        FROM (SELECT id, {listed} FROM rules
              UNION ALL SELECT rule_id, {listed} FROM rule_history
              WHERE id IN (SELECT max(id) FROM rule_history WHERE operation = 'DELETE' GROUP BY rule_id)
                  AND NOT EXISTS (SELECT 1 FROM rules WHERE id = rule_history.rule_id)) r
        LEFT JOIN rule_logins l ON l.rule_id = r.id"""


def private_rules() -> str:
    """`why` is `private`, the column that logs in, or NULL. The second part is for a rule that left no history."""
    return """SELECT id, CASE WHEN private IS NOT NULL THEN 'private' ELSE login END AS why FROM rule_requests
            WHERE CASE WHEN private IS NOT NULL THEN private <> FALSE ELSE COALESCE(login <> '', may_log_in) END
        UNION ALL SELECT rule_id, login FROM rule_logins l
            WHERE login <> '' AND NOT EXISTS (SELECT 1 FROM rules WHERE id = l.rule_id)
                AND NOT EXISTS (SELECT 1 FROM rule_history WHERE rule_id = l.rule_id AND operation = 'DELETE')"""


def rule_names() -> str:
    """Readers get only the origin of `crawl_url`, and no address whose password may hold a / ? or #."""

    def without_login(column: str) -> str:
        return f"""CASE WHEN {column} ~ '^[^/?#]*//[^/?#]*:[^/?#]*[/?#].*@' THEN ''
            ELSE regexp_replace({column}, '^([^/?#]*//)[^/?#]*@', '\\1') END"""

    return f"""SELECT id, app_name, COALESCE(info_area, '') AS info_area, {without_login("page_url")} AS page_url,
            COALESCE(substring({without_login("crawl_url")} FROM '^[^/?#]*//[^/?#]*'), '') AS list_url,
            (SELECT CAST(json_agg(json_build_array(id, app_name, info_area)) AS text) FROM rule_history
             WHERE rule_id = r.id AND (app_name <> r.app_name OR COALESCE(info_area, '') <> COALESCE(r.info_area, ''))
            ) AS former_names
        FROM rules r"""


def renaming(postgres: bool) -> list[str]:
    """When the last rule with a subscription's names takes others, the subscription takes them too."""

    def covers(rule: str) -> str:
        return f"""COALESCE(subscriptions.app_name, '') IN ('', {rule}.app_name)
            AND COALESCE(subscriptions.info_area, '') IN ('', COALESCE({rule}.info_area, ''))"""

    when = "NEW.app_name <> OLD.app_name OR COALESCE(NEW.info_area, '') <> COALESCE(OLD.info_area, '')"
    body = f"""UPDATE subscriptions SET
            app_name = CASE WHEN app_name <> '' OR COALESCE(NEW.info_area, '') = '' THEN NEW.app_name END,
            info_area = CASE WHEN info_area <> '' THEN NEW.info_area END
        WHERE {covers("OLD")} AND NOT EXISTS (SELECT 1 FROM rules r WHERE {covers("r")});"""
    event = "rules_renamed AFTER UPDATE OF app_name, info_area ON rules"
    if not postgres:
        return [f"CREATE TRIGGER {event} WHEN {when} BEGIN {body} END"]
    return [
        f"""CREATE FUNCTION rulecrawler_rules_renamed() RETURNS trigger LANGUAGE plpgsql
            SECURITY DEFINER SET search_path FROM CURRENT AS $$ BEGIN {body} RETURN NULL; END $$""",
        f"CREATE TRIGGER {event} FOR EACH ROW WHEN ({when}) EXECUTE FUNCTION rulecrawler_rules_renamed()",
    ]
