"""`subscribe` and `notify`."""

import datetime as dt
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rulecrawler.cli.output import Json, cell, print_json, print_table, say
from rulecrawler.core.text.display import counted

if TYPE_CHECKING:
    from rulecrawler.actions.subscriptions import Preview
    from rulecrawler.store.db.connection import Database

app = typer.Typer()


def _option(*names: str, metavar: str, help: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


@app.command()
def subscribe(
    target: Annotated[str, typer.Argument(help="An Apprise URL, or a DingTalk or WeCom webhook.")],
    kind: Annotated[str, _option(metavar="KIND", help="items (the default), changes, health or reminders.")] = "items",
    app_name: Annotated[str | None, _option("--app", metavar="NAME", help="Only rules with this app_name.")] = None,
    info_area: Annotated[str | None, _option("--area", metavar="NAME", help="Only rules with this info_area.")] = None,
    title_regex: Annotated[str | None, _option(metavar="REGEX", help="Only items whose title has a match.")] = None,
    query: Annotated[str | None, _option("--query", "-q", metavar="WORDS", help="Only what search finds.")] = None,
    schedule: Annotated[str | None, _option(metavar="CRON", help="Gather, and send at these times.")] = None,
    name: Annotated[str | None, _option("--name", metavar="NAME", help="What to call it.")] = None,
    remind_field: Annotated[str | None, _option(metavar="FIELD", help="Remind of the date in this field.")] = None,
    remind_days: Annotated[str | None, _option(metavar="DAYS", help="So many days before; by default 7,1.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the matches, and save nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Add a subscription, and show what it would have matched in the last 30 days.

    \b
    rulecrawler subscribe 'mailtos://me:{secret:MAIL}@example.org' --query asbestos --schedule '0 8 * * *'
    rulecrawler subscribe jsons://example.org/hook --kind changes --app 'Example Town'
    """
    from rulecrawler.actions import subscriptions
    from rulecrawler.core import environment
    from rulecrawler.store.db.migrate import open_database
    from rulecrawler.store.queries.entries import record

    environment.check()
    columns = {"target": target, "kind": kind, "app_name": app_name, "info_area": info_area}
    columns |= {"title_regex": title_regex, "query": query, "schedule": schedule, "name": name}
    if remind_field or remind_days:
        columns |= {"kind": "reminders", "remind_field": remind_field, "remind_days": remind_days}
    with open_database() as database:
        with database.reading() as session:
            subscriptions.require_usable(session, columns)
            preview = subscriptions.preview(session, columns)
        subscription_id = None
        if not dry_run:
            with database.writing() as session:
                subscription_id = subscriptions.save(session, columns)
    if as_json:
        items = [record(one.entry) for one in preview.alerts if one.entry]
        return print_json({"id": subscription_id, "matched": preview.count, "items": items})
    if columns["kind"] == "reminders":
        say(f"Items with a date in the next {subscriptions.PREVIEW_DAYS} days: {preview.count:,}.")
    elif kind != "health":
        _show_preview(preview, "change" if kind == "changes" else "item")
    if schedule and schedule.strip():
        _show_next_time(schedule)
    if dry_run:
        return say("Nothing was saved.")
    return say(f"Saved as subscription {subscription_id}. Next: rulecrawler notify --test {subscription_id}")


def _show_preview(preview: "Preview", noun: str) -> None:
    from rulecrawler.actions.subscriptions import PREVIEW_CANDIDATES, PREVIEW_DAYS
    from rulecrawler.notify.sender import present_wording

    wording = present_wording()
    rows = [
        (one.entry.date, one.section, one.entry.title, wording.change(one.change) if one.change else one.entry.url)
        for one in preview.alerts
        if one.entry
    ]
    if rows:
        print_table(["date", "section", "title", "change" if noun == "change" else "link"], rows)
    among = f"In the last {PREVIEW_DAYS} days" if preview.is_whole else f"Of the last {PREVIEW_CANDIDATES:,}"
    shown = f"; these are the newest {len(rows)}" if len(rows) < preview.count else ""
    say(f"{among} it would have matched {counted(preview.count, noun)}{shown}.")


def _show_next_time(schedule: str) -> None:
    from rulecrawler.core.environment import default_zone
    from rulecrawler.notify.schedules import next_time

    zone = default_zone()
    moment = next_time(schedule.strip(), dt.datetime.now(dt.UTC), zone).astimezone(zone)
    say(f"The first digest goes with the first crawl or `notify` after {cell(moment)} ({zone}).")


@app.command()
def notify(
    test: Annotated[
        int | None, typer.Option(metavar="ID", max=2**31, help="Check this subscription, and send it a sample.")
    ] = None,
) -> None:
    """Send the alerts that are waiting. Exits 3 if a target fails.

    \b
    rulecrawler notify
    rulecrawler notify --test 2
    """
    from rulecrawler.actions.subscriptions import send_test
    from rulecrawler.core import environment
    from rulecrawler.store.db.migrate import open_database

    environment.check()
    with open_database() as database:
        if test is None:
            raise typer.Exit(0 if _send_what_waits(database) else 3)
        error = send_test(database, test)
    say(f"subscription {test}: " + (f"not sent: {error}" if error else "a sample was sent."))
    raise typer.Exit(3 if error else 0)


def _send_what_waits(database: "Database") -> bool:
    """Returns whether all went well."""
    from rulecrawler.actions.health import report_changes
    from rulecrawler.notify.schedules import cut_off
    from rulecrawler.notify.sender import send_waiting
    from rulecrawler.store.alerts import subscriptions

    with database.writing() as session:
        report_changes(session)
        enabled = subscriptions.enabled(session)
    cut_off(database, enabled, dt.datetime.now(dt.UTC))
    deliveries = send_waiting(database)
    for delivery in deliveries:
        say(delivery.summary)
    return not any(delivery.error for delivery in deliveries)
