"""Running the service and its clients: `serve`, `worker`, `broker`, `mcp` and `extension`."""

from pathlib import Path
from typing import Annotated

import typer

from claimstream import DEFAULT_PORT
from claimstream.cli.arguments.options import DatabaseUrl, Kafka


def serve(
    host: Annotated[
        str, typer.Option(help="Beyond loopback needs CLAIMSTREAM_TOKEN or an account.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = DEFAULT_PORT,
    stages: Annotated[bool, typer.Option(help="On Kafka, workers can run them instead.")] = True,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Run the gateway, its desk, the stages and the feed poller."""
    from claimstream.cli import running
    from claimstream.cli.commands import serve

    running.run(serve.serve(running.settings(kafka, database), host, port, stages), service=True)


def worker(
    stages: Annotated[
        list[str],
        typer.Argument(
            metavar="STAGE...",
            help="intake, extract, compare, classify, retrieve, reason, research, judge, score, "
            "index or revisit.",
        ),
    ],
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Run stages as Faust agents on Kafka."""
    from claimstream.cli import running
    from claimstream.cli.commands import serve

    running.run(serve.worker(running.settings(kafka, database), stages), service=True)


def broker(port: Annotated[int, typer.Option(min=1, max=65535)] = 9092) -> None:
    """Download and run Apache Kafka on loopback, to try --kafka."""
    from claimstream.cli import running
    from claimstream.cli.commands import serve

    serve.broker(running.settings(), port)


def mcp(kafka: Kafka = None, database: DatabaseUrl = None) -> None:
    """Serve MCP tools on standard input and output."""
    from claimstream.cli import running
    from claimstream.cli.commands import serve

    running.run(serve.serve_mcp(running.settings(kafka, database)), service=True)


def extension(folder: Annotated[Path, typer.Argument()] = Path("claimstream-extension")) -> None:
    """Write the browser extension to a folder, ready to load."""
    from claimstream import browser_extension

    chrome, firefox = browser_extension.write(folder.resolve())
    print("Chrome: at chrome://extensions, turn on Developer mode, click Load unpacked, and choose")
    print(f"  {chrome}")
    print("Firefox: at about:debugging, click This Firefox and Load Temporary Add-on, and choose")
    print(f"  {firefox}")
