"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
Kafka = Annotated[
    str | None,
    typer.Option(metavar="HOST:PORT", help="Run on these Kafka servers (CLAIMSTREAM_KAFKA)."),
]
DatabaseUrl = Annotated[
    str | None,
    typer.Option(metavar="URL", help="Use this PostgreSQL (CLAIMSTREAM_DATABASE_URL)."),
]
ClaimText = Annotated[str | None, typer.Argument(help="A claim, in quotes.")]
BatchFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="JSON Lines or CSV with id and claim.")
]
