"""The commands for value lookup and MCP."""

from typing import Annotated

import typer

from claimstream.cli.commands.options import DatabaseUrl, Json, Kafka

app = typer.Typer()


@app.command()
def lookup(
    entity: Annotated[str, typer.Argument(help='Such as "Raspberry Pi 5".')],
    attribute: Annotated[str, typer.Argument(help='Such as "weight in grams".')],
    json: Json = False,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Find the value on which independent sources agree."""
    from claimstream.cli import research, running

    running.run(research.look_up(running.settings(kafka, database), entity, attribute, json))


@app.command()
def mcp(kafka: Kafka = None, database: DatabaseUrl = None) -> None:
    """Serve MCP tools on standard input and output."""
    from claimstream.cli import research, running

    running.run(research.serve_mcp(running.settings(kafka, database)), service=True)
