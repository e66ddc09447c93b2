"""Getting results out: `verdicts`, `stories`, `watch`, `export` and `webhooks`."""

from pathlib import Path
from typing import Annotated

import typer

from claimstream.cli.arguments.options import DatabaseUrl, Json, Kafka

webhooks_app = typer.Typer(help="Have `serve` post verdicts and alerts.", no_args_is_help=True)


def verdicts(json: Json = False, kafka: Kafka = None, database: DatabaseUrl = None) -> None:
    """Wait for pending work, then list the latest verdicts."""
    from claimstream.cli import running
    from claimstream.cli.commands import results

    running.run(results.list_verdicts(running.settings(kafka, database), json))


def stories(json: Json = False, kafka: Kafka = None, database: DatabaseUrl = None) -> None:
    """List the stories, and where their reports differ."""
    from claimstream.cli import running
    from claimstream.cli.commands import results

    running.run(results.list_stories(running.settings(kafka, database), json))


def watch(
    cursor: Annotated[
        int | None, typer.Option(min=0, help="Start after this event; 0 replays them all.")
    ] = None,
    json: Json = False,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Print verdicts and reports as they happen."""
    from claimstream.cli import running
    from claimstream.cli.commands import results

    running.run(results.watch(running.settings(kafka, database), cursor, json), service=True)


def export(
    name: Annotated[
        str, typer.Argument(metavar="FORMAT", help="jsonl, csv, claimreview or training.")
    ],
    out: Annotated[Path | None, typer.Option(help="A file; for training, a data folder.")] = None,
    database: DatabaseUrl = None,
) -> None:
    """Write each claim's latest verdict."""
    from claimstream.cli import running
    from claimstream.cli.commands import results

    running.run(results.export(running.settings(database=database), name, out))


@webhooks_app.command("add")
def add_webhook(
    url: str,
    reports: Annotated[
        bool, typer.Option("--reports", help="Also post articles' reports.")
    ] = False,
    json: Json = False,
    database: DatabaseUrl = None,
) -> None:
    """Add a webhook, and print the secret that signs its messages."""
    from claimstream.cli import running
    from claimstream.cli.commands import results

    running.run(results.add_webhook(running.settings(database=database), url, reports, json))


@webhooks_app.command("list")
def list_webhooks(json: Json = False, database: DatabaseUrl = None) -> None:
    """List the webhooks, with what each has yet to take."""
    from claimstream.cli import running
    from claimstream.cli.commands import results

    running.run(results.list_webhooks(running.settings(database=database), json))


@webhooks_app.command("remove")
def remove_webhook(url_or_id: str, database: DatabaseUrl = None) -> None:
    """Remove a webhook, and the messages that wait for it."""
    from claimstream.cli import running
    from claimstream.cli.commands import results

    running.run(results.remove_webhook(running.settings(database=database), url_or_id))
