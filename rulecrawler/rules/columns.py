"""The one table of a rule's columns. Queries, checks, masking, forms and rule files derive from it."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    TEXT = "text"
    FLAG = "flag"
    NUMBER = "number"
    REGEX = "regex"
    SELECTOR = "selector"
    JSON = "json"  # stored as text


class Topic(StrEnum):
    NAMES = "names"
    REQUEST = "request"
    ROWS = "rows"
    FIELDS = "fields"
    FILTERS = "filters"
    IDENTITY = "identity"
    PAGING = "paging"
    RUNNING = "running"
    ARTICLES = "articles"


@dataclass(frozen=True)
class RuleColumn:
    name: str
    topic: Topic
    kind: Kind
    help: str
    default: str | int | bool | None = None
    choices: tuple[str, ...] = ()
    bounds: tuple[int, int] = (0, 10_000_000)  # of a number
    is_required: bool = False
    is_secret: bool = False  # its value is never shown
    is_common: bool = False  # a form shows it without being asked
    changes_reading: bool = False  # an edit may give a row another title, link, date or identity
    is_drafted: bool = False  # it describes the page's markup, so a repair replaces it


def _drafted(name: str, topic: Topic, kind: Kind, text: str, is_common: bool = False) -> RuleColumn:
    default = False if kind == Kind.FLAG else None
    return RuleColumn(name, topic, kind, text, default, is_common=is_common, changes_reading=True, is_drafted=True)


_TABLE = [
    RuleColumn("app_name", Topic.NAMES, Kind.TEXT, "The site's name.", is_required=True, is_common=True),
    RuleColumn("info_area", Topic.NAMES, Kind.TEXT, "The section's name.", is_common=True),
    RuleColumn("enabled", Topic.RUNNING, Kind.FLAG, "Whether crawls run the rule.", default=True, is_common=True),
    RuleColumn("notes", Topic.NAMES, Kind.TEXT, "For people; the program doesn't read it."),
    RuleColumn(
        "crawl_url",
        Topic.REQUEST,
        Kind.TEXT,
        "The list's address. It may hold {page} and {today:FORMAT}.",
        is_required=True,
        is_common=True,
        changes_reading=True,
    ),
    RuleColumn(
        "encoding",
        Topic.REQUEST,
        Kind.TEXT,
        "The page's encoding, such as gbk, where the page declares a wrong one.",
        changes_reading=True,
    ),
    _drafted("area_begin", Topic.ROWS, Kind.TEXT, "The text after which the list begins."),
    _drafted("area_end", Topic.ROWS, Kind.TEXT, "The text before which the list ends."),
    _drafted("item_regex", Topic.ROWS, Kind.REGEX, "Each match is a row."),
    _drafted("item_selector", Topic.ROWS, Kind.SELECTOR, "Selects the rows: CSS, xpath: or json:.", is_common=True),
    _drafted("remove_regex", Topic.ROWS, Kind.REGEX, "Its matches are taken out of each row."),
    _drafted("title_regex", Topic.FIELDS, Kind.REGEX, "Finds the title in a row."),
    _drafted("url_regex", Topic.FIELDS, Kind.REGEX, "Finds the link in a row."),
    _drafted("date_regex", Topic.FIELDS, Kind.REGEX, "Finds the date in a row."),
    _drafted("whole_match", Topic.FIELDS, Kind.FLAG, "A field is its regex's whole match, as in the Java program."),
    _drafted("title_selector", Topic.FIELDS, Kind.SELECTOR, "Selects the title in a row.", is_common=True),
    _drafted("url_selector", Topic.FIELDS, Kind.SELECTOR, "Selects the link in a row.", is_common=True),
    _drafted("date_selector", Topic.FIELDS, Kind.SELECTOR, "Selects the date in a row.", is_common=True),
    _drafted("prefix", Topic.FIELDS, Kind.TEXT, "Goes before each link, or around it where it holds {}."),
    _drafted("date_format", Topic.FIELDS, Kind.TEXT, "How dates are written, such as %d/%m/%Y."),
    RuleColumn("timezone", Topic.FIELDS, Kind.TEXT, "The site's zone, such as Asia/Shanghai.", changes_reading=True),
    RuleColumn("include_regex", Topic.FILTERS, Kind.REGEX, "Only rows whose title or link has a match are stored."),
    RuleColumn("exclude_regex", Topic.FILTERS, Kind.REGEX, "Rows whose title or link has a match are left out."),
    RuleColumn(
        "dedupe_by",
        Topic.IDENTITY,
        Kind.TEXT,
        "What makes two rows the same item.",
        default="url",
        choices=("url", "url+title", "title"),
        changes_reading=True,
    ),
    RuleColumn(
        "ignore_params",
        Topic.IDENTITY,
        Kind.TEXT,
        "Parameters of a link that don't identify an item, between commas.",
        changes_reading=True,
    ),
    RuleColumn("next_page_selector", Topic.PAGING, Kind.SELECTOR, "Selects the way to the next page.", is_common=True),
    RuleColumn("max_pages", Topic.PAGING, Kind.NUMBER, "The most pages in one run.", default=10, bounds=(1, 10_000)),
    RuleColumn("headers", Topic.REQUEST, Kind.JSON, "Request headers, as a JSON object.", is_secret=True),
    RuleColumn("post_body", Topic.REQUEST, Kind.TEXT, "Makes the request a POST with this body.", is_secret=True),
    RuleColumn("proxy", Topic.REQUEST, Kind.TEXT, "The address of an HTTP proxy.", is_secret=True),
    RuleColumn("verify_tls", Topic.REQUEST, Kind.FLAG, "Whether the site's certificate is checked.", default=True),
    RuleColumn("interval_minutes", Topic.RUNNING, Kind.NUMBER, "The least time between two runs."),
    RuleColumn("allow_empty", Topic.RUNNING, Kind.FLAG, "An empty list is normal for this board.", default=False),
    RuleColumn("fetch_articles", Topic.ARTICLES, Kind.FLAG, "Also reads the page behind each item.", default=False),
    RuleColumn("content_selector", Topic.ARTICLES, Kind.SELECTOR, "Selects an article's text."),
    RuleColumn("read_all_pages", Topic.PAGING, Kind.FLAG, "Every run reads all pages.", default=False),
    RuleColumn("auto_repair", Topic.RUNNING, Kind.FLAG, "A crawl may repair the rule.", default=False, is_common=True),
    RuleColumn("first_page", Topic.PAGING, Kind.NUMBER, "What {page} is on the first page.", default=1),
    RuleColumn("page_step", Topic.PAGING, Kind.NUMBER, "How much {page} rises.", default=1, bounds=(1, 1_000_000)),
    RuleColumn("next_page_url", Topic.PAGING, Kind.TEXT, "The address of the pages after the first, with {page}."),
    RuleColumn("steps_before", Topic.REQUEST, Kind.JSON, "Steps that are done before crawl_url is fetched."),
    RuleColumn("steps_after", Topic.REQUEST, Kind.JSON, "Steps that lead from crawl_url to the list."),
    RuleColumn("render", Topic.REQUEST, Kind.FLAG, "Pages go through Chromium.", default=False, changes_reading=True),
    RuleColumn("page_url", Topic.REQUEST, Kind.TEXT, "The page for people, where crawl_url is a script's request."),
    RuleColumn("fields", Topic.FIELDS, Kind.JSON, "Extra fields, as a JSON object.", changes_reading=True),
    RuleColumn("track_changes", Topic.RUNNING, Kind.FLAG, "Amendments and withdrawals are recorded.", default=False),
    RuleColumn("recheck_days", Topic.ARTICLES, Kind.NUMBER, "For so many days an article is read daily.", default=0),
    RuleColumn("fetch_attachments", Topic.ARTICLES, Kind.FLAG, "Also reads attached documents.", default=False),
    RuleColumn("slug", Topic.NAMES, Kind.TEXT, "The rule's stable, unique name in rule files."),
    RuleColumn("private", Topic.NAMES, Kind.FLAG, "Only users see its items. Left empty: if the rule logs in."),
    RuleColumn("summary_selector", Topic.FIELDS, Kind.SELECTOR, "Selects a row's own teaser or body."),
    RuleColumn("linkless", Topic.IDENTITY, Kind.FLAG, "Rows need no link.", default=False, changes_reading=True),
    RuleColumn("tags", Topic.NAMES, Kind.TEXT, "Names for views over several boards, between commas.", is_common=True),
    RuleColumn("group_by", Topic.IDENTITY, Kind.TEXT, "What related items share: title, or a field's name."),
    RuleColumn(
        "max_interval_minutes", Topic.RUNNING, Kind.NUMBER, "Runs follow the board's pace, at most so far apart."
    ),
    RuleColumn("keep_days", Topic.RUNNING, Kind.NUMBER, "Older items are deleted.", bounds=(0, 100_000)),
]

COLUMNS = {column.name: column for column in _TABLE}
DRAFTED = [column.name for column in _TABLE if column.is_drafted]
# All that a repair may change.
REPAIRED = [
    *DRAFTED,
    *("crawl_url", "page_url", "post_body", "headers", "steps_before", "steps_after", "render", "fields"),
    *("next_page_selector", "next_page_url", "first_page", "page_step", "read_all_pages"),
]
