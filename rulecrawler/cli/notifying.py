"""`notify`."""

from typing import Annotated

import typer

from rulecrawler.cli.output import say
from rulecrawler.core.errors import RulecrawlerError

app = typer.Typer()


@app.command()
def notify(
    test: Annotated[
        int | None, typer.Option(metavar="ID", max=2**31, help="Send a sample to this subscription.")
    ] = None,
) -> None:
    """Send the announcements that are waiting. Exits 3 if a target fails.

    \b
    rulecrawler notify
    rulecrawler notify --test 2
    """
    from rulecrawler.actions.health import tell_changes
    from rulecrawler.notify.sending import send_sample, send_waiting
    from rulecrawler.store import outbox
    from rulecrawler.store.migrate import open_database

    with open_database() as database:
        if test is None:
            with database.writing() as session:
                tell_changes(session)
            deliveries = send_waiting(database)
            for delivery in deliveries:
                say(delivery.summary)
            raise typer.Exit(3 if any(delivery.error for delivery in deliveries) else 0)
        with database.reading() as session:
            subscription = outbox.subscription(session, test)
    if not subscription:
        raise RulecrawlerError(f"there is no subscription {test}")
    try:
        send_sample(subscription)
    except RulecrawlerError as error:
        say(f"subscription {test}: not sent: {error}")
        raise typer.Exit(3) from None
    say(f"subscription {test}: a sample was sent.")
