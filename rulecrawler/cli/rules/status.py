"""`status` and `history`."""

import datetime as dt
from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rulecrawler.cli.output import Json, print_json, print_table, say
from rulecrawler.core.text.display import counted

if TYPE_CHECKING:
    from rulecrawler.store.db.connection import Session
    from rulecrawler.store.db.job_queue import Queue
    from rulecrawler.tracking.health.status import HealthStatus

app = typer.Typer()


@app.command()
def status(
    problems: Annotated[bool, typer.Option("--problems", help="Only the rules that need you.")] = False,
    dismiss: Annotated[
        int | None, typer.Option(metavar="ID", help="End this rule's warning: what it reads now is normal.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show the health of all rules, worst first. Exits 3 if a rule or a subscription needs you.

    \b
    rulecrawler status --problems
    rulecrawler status --dismiss 12
    """
    from rulecrawler.core.environment import default_zone
    from rulecrawler.store.db import job_queue
    from rulecrawler.store.db.migrate import open_database
    from rulecrawler.store.rules import health, runs
    from rulecrawler.tracking.health.status import UNHEALTHY

    zone = default_zone()
    if dismiss is not None:
        return _dismiss(dismiss, as_json, zone)
    with open_database() as database, database.reading() as session:
        rules, failing, cluster = (
            health.all_statuses(session),
            _failing_subscriptions(session),
            job_queue.overview(session),
        )
        due = runs.next_runs(session)
    unhealthy = [rule_status for rule_status in rules if rule_status.health in UNHEALTHY]
    listed = unhealthy if problems else rules
    if as_json:
        workers = cluster and cluster._asdict() | {"workers": [worker._asdict() for worker in cluster.workers]}
        print_json(
            {
                "rules": [_as_data(one, zone) | {"next_run_at": due.get(one.rule_id)} for one in listed],
                "failing_subscriptions": failing,
                "queue": workers,
            }
        )
    else:
        _print_rules(listed, due, zone)
        counts = ", ".join(f"{number:,} {health}" for health, number in Counter(v.health for v in rules).items())
        say(f"{counted(len(rules), 'rule')}: {counts}." if rules else "No rules yet. Add one: rulecrawler add URL")
        if commands := [one.dismiss_command for one in unhealthy if one.can_be_dismissed]:
            say(f"If a warning is as it should be, end it, as in: {commands[0]}")
        for one in failing:
            waiting = counted(one["waiting"], "alert")
            say(f"subscription {one['id']} fails, with {waiting} waiting: {one['last_error']}")
            say(f"  Next: {one['next']}")
        if cluster:
            _print_queue(cluster, zone)
    raise typer.Exit(3 if unhealthy or failing else 0)


def _dismiss(rule_id: int, as_json: bool, zone: dt.tzinfo) -> None:
    from rulecrawler.actions.health import dismiss
    from rulecrawler.store.db.migrate import open_database

    with open_database() as database:
        rule_status = dismiss(database, rule_id, dt.datetime.now(dt.UTC))
    if as_json:
        return print_json(_as_data(rule_status, zone))
    return say(
        f"Rule {rule_id} is {rule_status.health}"
        + (f": {rule_status.explained(zone=zone)}" if rule_status.reason else ".")
    )


def _failing_subscriptions(session: "Session") -> list[dict[str, Any]]:
    """Imports the checks only if there are subscriptions, since that is the slowest part of `status`."""
    from rulecrawler.store.alerts import subscriptions

    if not subscriptions.enabled(session):
        return []
    from rulecrawler.actions.subscriptions import failing_subscriptions

    return failing_subscriptions(session)


def _as_data(rule_status: "HealthStatus", zone: dt.tzinfo) -> dict[str, Any]:
    data = rule_status._asdict()
    why = data.pop("why")
    return data | {
        "reason": rule_status.explained(zone=zone),
        "cause": why and why.cause,
        "next": rule_status.next_command,
    }


def _print_rules(rule_statuses: list["HealthStatus"], due: dict[int, dt.datetime | None], zone: dt.tzinfo) -> None:
    rows = [
        (
            *(one.rule_id, one.health, one.app_name, one.info_area),
            one.last_ok_at and one.last_ok_at.astimezone(zone),
            *([(at := due.get(one.rule_id)) and at.astimezone(zone)] if due else []),
            one.explained(zone=zone),
            one.next_command,
        )
        for one in rule_statuses
    ]
    if rows:
        times = [f"last good run ({zone})", *(["next run"] if due else [])]
        print_table(["rule", "health", "site", "section", *times, "reason", "next"], rows)


def _time(moment: dt.datetime, zone: dt.tzinfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M:%S %Z}"


def _print_queue(cluster: "Queue", zone: dt.tzinfo) -> None:
    since = f", the oldest since {_time(cluster.waiting_since, zone)}" if cluster.waiting_since else ""
    say(f"{counted(len(cluster.workers), 'worker')}; {counted(cluster.waiting, 'job')} waiting{since}.")
    for worker in cluster.workers:
        say(f"  worker {worker.id}: {'crawling shard ' + ', '.join(worker.shards) if worker.shards else 'idle'}")


@app.command()
def history(
    rule_id: Annotated[int, typer.Argument(metavar="ID")],
    restore: Annotated[int | None, typer.Option(metavar="N", help="Put this version back.")] = None,
    as_json: Json = False,
) -> None:
    """Show a rule's earlier versions, or put one back, even after a DELETE.

    \b
    rulecrawler history 12
    rulecrawler history 12 --restore 40
    """
    from rulecrawler.core.environment import default_zone
    from rulecrawler.rules.columns import COLUMNS
    from rulecrawler.rules.secrets import masked_column
    from rulecrawler.store.db.migrate import open_database
    from rulecrawler.store.rules import rules

    with open_database() as database:
        if restore is not None:
            with database.writing() as session:
                note = rules.restore(session, rule_id, restore)
            if note:
                say(note)
            return say(f"Rule {rule_id} is version {restore} again. Check it: rulecrawler test {rule_id}")
        with database.reading() as session:
            versions = rules.earlier_versions(session, rule_id)
            current = rules.rule_rows(session, [rule_id]) if versions else [rules.rule_row(session, rule_id)]
    if as_json:
        return print_json(
            [{name: masked_column(name, value) for name, value in version.items()} for version in versions]
        )
    if not versions:
        return say(f"Rule {rule_id} has never been changed.")
    for old, new in zip(versions, [*versions[1:], *(current or [{}])], strict=True):
        deleted = old["operation"] == "DELETE"
        say(f"version {old['id']}, {'deleted' if deleted else 'changed'} at {_time(old['changed_at'], default_zone())}")
        for name in COLUMNS:
            if deleted and old[name] is not None:
                say(f"  {name}: {masked_column(name, old[name])!r}")
            elif not deleted and old[name] != new.get(name):
                say(f"  {name}: {masked_column(name, old[name])!r} -> {masked_column(name, new.get(name))!r}")
    return say(f"To go back: rulecrawler history {rule_id} --restore {versions[-1]['id']}")
