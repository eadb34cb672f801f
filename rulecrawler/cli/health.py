"""`status` and `history`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rulecrawler.cli.output import Json, cell, print_json, print_table, say
from rulecrawler.core.safe import counted

if TYPE_CHECKING:
    from rulecrawler.store.queue import Queue
    from rulecrawler.tracking.verdict import Verdict

app = typer.Typer()


@app.command()
def status(as_json: Json = False) -> None:
    """Show the health of all rules, worst first. Exits 3 if any is broken, degraded or stale."""
    from rulecrawler.store import outbox, queue, verdicts
    from rulecrawler.store.migrate import open_database
    from rulecrawler.tracking.verdict import AILING

    with open_database() as database, database.reading() as session:
        rules, failing, cluster = verdicts.all_verdicts(session), outbox.failing(session), queue.overview(session)
    if as_json:
        print_json(
            {
                "rules": [_as_data(v) for v in rules],
                "failing_subscriptions": failing,
                "queue": cluster and cluster._asdict() | {"workers": [w._asdict() for w in cluster.workers]},
            }
        )
    else:
        rows = [(v.rule_id, v.health, v.app_name, v.info_area, v.last_ok_at, v.reason, v.next_command) for v in rules]
        if rows:
            print_table(["rule", "health", "site", "section", "last good run (UTC)", "reason", "next"], rows)
        counts = ", ".join(f"{number:,} {health}" for health, number in Counter(v.health for v in rules).items())
        say(f"{counted(len(rules), 'rule')}: {counts}." if rules else "No rules yet. Add one: rulecrawler add URL")
        for one in failing:
            waiting = counted(one["waiting"], "announcement")
            say(f"subscription {one['id']} fails, with {waiting} waiting: {one['last_error']}")
            say(f"  Next: rulecrawler notify --test {one['id']}")
        if cluster:
            _print_queue(cluster)
    raise typer.Exit(3 if any(v.health in AILING for v in rules) else 0)


def _as_data(verdict: "Verdict") -> dict[str, Any]:
    data = verdict._asdict()
    why = data.pop("why")
    return data | {"cause": why and why.cause, "next": verdict.next_command}


def _print_queue(cluster: "Queue") -> None:
    since = f", the oldest since {cell(cluster.waiting_since)} UTC" if cluster.waiting_since else ""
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
    from rulecrawler.rules.columns import COLUMNS
    from rulecrawler.rules.row import shown
    from rulecrawler.store import rules
    from rulecrawler.store.migrate import open_database

    with open_database() as database:
        if restore is not None:
            with database.writing() as session:
                rules.restore(session, rule_id, restore)
            return say(f"Rule {rule_id} is version {restore} again. Check it: rulecrawler test {rule_id}")
        with database.reading() as session:
            versions = rules.earlier_versions(session, rule_id)
            current = rules.rule_rows(session, [rule_id]) if versions else [rules.rule_row(session, rule_id)]
    if as_json:
        return print_json([{name: shown(name, value) for name, value in version.items()} for version in versions])
    if not versions:
        return say(f"Rule {rule_id} has never been changed.")
    for old, new in zip(versions, [*versions[1:], *(current or [{}])], strict=True):
        deleted = old["operation"] == "DELETE"
        say(f"version {old['id']}, {'deleted' if deleted else 'changed'} at {cell(old['changed_at'])} UTC")
        for name in COLUMNS:
            if deleted and old[name] is not None:
                say(f"  {name}: {shown(name, old[name])!r}")
            elif not deleted and old[name] != new.get(name):
                say(f"  {name}: {shown(name, old[name])!r} -> {shown(name, new.get(name))!r}")
    return say(f"To go back: rulecrawler history {rule_id} --restore {versions[-1]['id']}")
