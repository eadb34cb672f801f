"""Moving a rule's memory back in time."""

import datetime as dt
from dataclasses import replace

from rulecrawler.store.db.migrate import open_database
from rulecrawler.store.rules import runs


def let_time_pass(app, **span):
    """As if every rule's runs so far had happened that much earlier."""
    seconds = int(dt.timedelta(**span).total_seconds())
    with open_database(app.url) as database, database.writing() as session:
        states = runs.load_states(session, app.column("SELECT id FROM rules"))
        runs.save_states(session, {rule_id: _earlier(state, seconds) for rule_id, state in states.items()}, states)


def _earlier(state, seconds):
    def shifted(record, *names):
        return record._replace(**{name: getattr(record, name) and getattr(record, name) - seconds for name in names})

    memory = state.snapshot
    gap_since = memory.gap_since and memory.gap_since - seconds
    return shifted(state, "last_ok_at", "resume_at")._replace(
        remembered=state.remembered and replace(memory, gap_since=gap_since).as_text(),
        validators=shifted(state.validators, "asked_in_full_at"),
        history=shifted(state.history, "first_at", "last_at", "news_at", "odd_since"),
    )
