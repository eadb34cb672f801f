"""The query language gives what plain Python gives, on both databases, and no text breaks it."""

import datetime as dt
import json
import operator
import random

import pytest

from rulecrawler.search.syntax import QueryError
from rulecrawler.store.db.migrate import open_database
from rulecrawler.store.queries.entries import entries
from rulecrawler.store.queries.scope import Scope
from rulecrawler.store.search.filters import parsed
from tests.support.website import TODAY, add_section, index, store

WORDS = ["roof", "ferry", "buoy", "招标", "考试"]
FIELDS = {"status": "b", "budget": {"selector": "i", "type": "number"}, "due": {"selector": "u", "type": "date"}}
SIGNS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


@pytest.fixture(params=["indexed", "not indexed"])
def items(app, request):
    rng, made = random.Random(1), {}
    sections = {name: add_section(app, name, fields=json.dumps(FIELDS), tags=f"{name}ern") for name in ("east", "west")}
    for number in range(40):
        site, words = rng.choice(list(sections)), rng.sample(WORDS, 2)
        fields = {"status": rng.choice(["open", "cancelled", None]), "budget": rng.choice([None, 100, 500, 900])}
        days, age = rng.randrange(-3, 6), rng.choice([None, 0, 1, 2, 9, -2])
        [item_id] = store(app, sections[site], (f"{' '.join(words)} {number}", age))
        stored = json.dumps(fields | {"due": str(TODAY + dt.timedelta(days))})
        app.sql("UPDATE title_and_url SET fields = :fields WHERE id = :id", fields=stored, id=item_id)
        made[item_id] = fields | {"site": site, "words": words, "days": days, "age": age}
    if request.param == "indexed":
        index(app)
    return made


def term(rng, depth):
    """A query's text, and the same as a Python test."""
    word, sign, amount, days = rng.choice(WORDS), rng.choice(list(SIGNS)), rng.choice([100, 500]), rng.randrange(4)
    if depth and rng.random() < 0.6:
        (a, first), (b, second) = term(rng, depth - 1), term(rng, depth - 1)
        return rng.choice(
            [
                (f"({a} {b})", lambda item: first(item) and second(item)),
                (f"({a} OR {b})", lambda item: first(item) or second(item)),
                (f"-({a})", lambda item: not first(item)),
            ]
        )
    return rng.choice(
        [
            (word, lambda item: word in item["words"]),
            (f"title:{word}", lambda item: word in item["words"]),
            ("status:open", lambda item: item["status"] == "open"),
            ("site:east", lambda item: item["site"] == "east"),
            ("tag:western", lambda item: item["site"] == "west"),
            (f"budget{sign}{amount}", lambda item: bool(item["budget"]) and SIGNS[sign](item["budget"], amount)),
            (f"due:today..+{days}d", lambda item: 0 <= item["days"] <= days),
            (f"date{sign}-{days}d", lambda item: item["age"] is not None and SIGNS[sign](-item["age"], -days)),
        ]
    )


def found(session, text, sort=""):
    return [entry.id for entry in entries(session, Scope(), parsed(session, text), with_text=False, sort=sort)]


def test_queries_find_what_python_finds(app, items):
    rng = random.Random(2)
    with open_database(app.url) as database, database.reading() as session:
        for text, holds in (term(rng, 3) for _ in range(80)):
            assert sorted(found(session, text)) == [number for number, item in items.items() if holds(item)], text
        budgets = [items[number]["budget"] or 0 for number in found(session, "site:east", "-budget")]
        assert budgets == sorted((one["budget"] or 0 for one in items.values() if one["site"] == "east"), reverse=True)


def test_any_text_is_a_query_or_a_named_error(app, items):
    pieces = [
        *"()\"'-:<>=%_\\;. ",
        " OR ",
        "budget",
        "due",
        "site:",
        "..",
        "1e999",
        "9" * 30,
        "+9999w",
        ":x",
        "roof",
        "--",
    ]
    rng, refused = random.Random(3), set()
    with open_database(app.url) as database, database.reading() as session:
        for text in ["(" * 20 + "a", "a " * 600, *("".join(rng.choices(pieces, k=7)) for _ in range(200))]:
            try:
                assert set(found(session, text)) <= set(items), text
            except QueryError as error:
                refused.add(error.code)
    assert {"size", "field"} <= refused
