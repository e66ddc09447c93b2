"""`sources`, `webhooks`, `withdraw` and `export`."""

from pathlib import Path
from typing import Annotated

import typer

from claimstream.cli.commands.options import DatabaseUrl, Json

app = typer.Typer()
sources = typer.Typer(help="Say how far each source counts as evidence.", no_args_is_help=True)
webhooks = typer.Typer(help="Have `serve` post verdicts and alerts.", no_args_is_help=True)


@app.command()
def withdraw(
    documents: Annotated[list[str], typer.Argument(metavar="ID_OR_URL...")],
    database: DatabaseUrl = None,
) -> None:
    """Take documents out of the evidence. What rested on them is checked again."""
    from claimstream.cli import ingest, running

    running.run(ingest.withdraw(running.settings(database=database), documents))


@app.command()
def export(
    name: Annotated[
        str, typer.Argument(metavar="FORMAT", help="jsonl, csv, claimreview or training.")
    ],
    out: Annotated[Path | None, typer.Option(help="A file; for training, a data folder.")] = None,
    database: DatabaseUrl = None,
) -> None:
    """Write each claim's latest verdict."""
    from claimstream.cli import desk, running

    running.run(desk.export(running.settings(database=database), name, out))


@sources.command("list")
def list_sources(json: Json = False, database: DatabaseUrl = None) -> None:
    """List the sources in memory, with their tiers."""
    from claimstream.cli import desk, running

    running.run(desk.list_sources(running.settings(database=database), json))


@sources.command("set")
def set_source(
    source: Annotated[str, typer.Argument(help="A domain, or any address in it.")],
    tier: Annotated[
        str | None, typer.Option(help="fact-checker, primary, news or unknown.")
    ] = None,
    watch_only: Annotated[
        bool | None,
        typer.Option("--watch-only/--cite", help="Check its claims, but never cite it."),
    ] = None,
    json: Json = False,
    database: DatabaseUrl = None,
) -> None:
    """Set a source's tier, or whether it may be cited."""
    from claimstream.cli import desk, running

    running.run(
        desk.set_source(running.settings(database=database), source, tier, watch_only, json)
    )


@webhooks.command("add")
def add_webhook(url: str, json: Json = False, database: DatabaseUrl = None) -> None:
    """Add a webhook, and print the secret that signs its messages."""
    from claimstream.cli import desk, running

    running.run(desk.add_webhook(running.settings(database=database), url, json))


@webhooks.command("list")
def list_webhooks(json: Json = False, database: DatabaseUrl = None) -> None:
    """List the webhooks, with what each has yet to take."""
    from claimstream.cli import desk, running

    running.run(desk.list_webhooks(running.settings(database=database), json))


@webhooks.command("remove")
def remove_webhook(url_or_id: str, database: DatabaseUrl = None) -> None:
    """Remove a webhook, and the messages that wait for it."""
    from claimstream.cli import desk, running

    running.run(desk.remove_webhook(running.settings(database=database), url_or_id))
