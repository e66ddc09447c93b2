"""`feeds`."""

from typing import Annotated

import typer

from claimstream.cli.commands.options import DatabaseUrl, Json, Kafka

app = typer.Typer(help="Manage the feeds that `serve` polls.", no_args_is_help=True)

Every = Annotated[
    float | None, typer.Option(min=1, max=1e7, metavar="SECONDS", help="How often to poll.")
]


@app.command("add")
def add_feeds(
    urls: Annotated[list[str], typer.Argument(metavar="URL...")],
    every: Every = None,
    transcribe: Annotated[
        bool | None, typer.Option(help="Transcribe each new episode that has no transcript.")
    ] = None,
    json: Json = False,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Subscribe to RSS, Atom or JSON feeds, or to the feeds of sites."""
    from claimstream.cli import feeds, running

    running.run(feeds.add(running.settings(kafka, database), urls, every, json, transcribe))


@app.command("import")
def import_feeds(
    opml: Annotated[str, typer.Argument(metavar="FILE_OR_URL")],
    every: Every = None,
    json: Json = False,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Subscribe to the feeds in an OPML file. Those that cannot be read are listed."""
    from claimstream.cli import feeds, running

    running.run(feeds.add_listed(running.settings(kafka, database), opml, every, json))


@app.command("starter")
def add_starters(
    every: Every = None,
    statistics: Annotated[
        bool, typer.Option("--statistics", help="Instead, to a dozen statistical tables.")
    ] = False,
    json: Json = False,
    database: DatabaseUrl = None,
) -> None:
    """Subscribe to a starter list of fact-checkers and news outlets."""
    from claimstream.cli import feeds, running, tables

    settings = running.settings(database=database)
    running.run(
        tables.add_starters(settings) if statistics else feeds.add_starters(settings, every, json)
    )


@app.command("export")
def export_feeds(database: DatabaseUrl = None) -> None:
    """Print the feeds as OPML."""
    from claimstream.cli import feeds, running

    running.run(feeds.export(running.settings(database=database)))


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
