"""`feeds`."""

from typing import Annotated

import typer

from claimstream.cli.commands.options import DatabaseUrl, Json, Kafka

app = typer.Typer(help="Manage the feeds that `serve` polls.", no_args_is_help=True)


@app.command("add")
def add_feeds(
    urls: Annotated[list[str], typer.Argument(metavar="URL...")],
    every: Annotated[
        float | None, typer.Option(min=1, max=1e7, metavar="SECONDS", help="How often to poll.")
    ] = None,
    json: Json = False,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Subscribe to RSS, Atom or JSON feeds."""
    from claimstream.cli import feeds, running

    running.run(feeds.add(running.settings(kafka, database), urls, every, json))


@app.command("list")
def list_feeds(json: Json = False, kafka: Kafka = None, database: DatabaseUrl = None) -> None:
    """List the feeds, with how each one's last poll went."""
    from claimstream.cli import feeds, running

    running.run(feeds.show(running.settings(kafka, database), json))


@app.command("remove")
def remove_feed(url_or_id: str, kafka: Kafka = None, database: DatabaseUrl = None) -> None:
    """Unsubscribe. What was read from the feed stays in memory."""
    from claimstream.cli import feeds, running

    running.run(feeds.remove(running.settings(kafka, database), url_or_id))
