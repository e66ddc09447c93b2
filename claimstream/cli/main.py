"""Declares the commands. Each imports its work inside, so that --help answers at once."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from claimstream import __version__

DEFAULT_PORT = 8765

app = typer.Typer(
    help="A self-hosted, streaming fact checker.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
feeds_app = typer.Typer(help="Manage the feeds that `serve` polls.", no_args_is_help=True)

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
Data = Annotated[Path, typer.Argument(help="A folder of labelled sets: TASK/SET/SPLIT.jsonl.")]
Sets = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME", help="Use this set. May be repeated.")
]
Limit = Annotated[int | None, typer.Option(min=1, help="Use only the first rows of each set.")]
Cache = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Keep indexes and model outputs here.")
]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"claimstream {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
    debug: Annotated[bool, typer.Option("--debug", help="Log details and tracebacks.")] = False,
) -> None:
    from claimstream.cli.console import set_up_logging

    set_up_logging(debug)


@app.command()
def serve(
    host: Annotated[
        str, typer.Option(help="Beyond loopback needs CLAIMSTREAM_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = DEFAULT_PORT,
    stages: Annotated[bool, typer.Option(help="On Kafka, workers can run them instead.")] = True,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Run the gateway, the stages and the feed poller."""
    from claimstream.cli import running, services

    running.run(services.serve(running.settings(kafka, database), host, port, stages), service=True)


@app.command()
def ingest(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...")],
    fact_checks: Annotated[
        bool, typer.Option("--fact-checks", help="Take ClaimReview, or rows of rated claims.")
    ] = False,
    json: Json = False,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Add files, folders, feeds or URLs to the evidence."""
    from claimstream.cli import ingest, running

    running.run(ingest.ingest(running.settings(kafka, database), sources, fact_checks, json))


@app.command()
def check(
    claim: ClaimText = None,
    batch: BatchFile = None,
    article: Annotated[
        str | None, typer.Option(metavar="FILE_OR_URL", help="A page or a text.")
    ] = None,
    json: Json = False,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Check a claim, a file of claims or an article."""
    if [claim, batch, article].count(None) != 2:
        raise typer.BadParameter("give one of CLAIM, --batch or --article")
    from claimstream.cli import check, running

    settings = running.settings(kafka, database)
    if article is None:
        running.run(check.check_claims(settings, claim, batch, json))
    else:
        running.run(check.check_article(settings, article, json))


@app.command()
def analyze(claim: ClaimText = None, batch: BatchFile = None, json: Json = False) -> None:
    """Rate a text's check-worthiness, style and tone, without evidence."""
    if (claim is None) == (batch is None):
        raise typer.BadParameter("give one of CLAIM or --batch")
    from claimstream.cli import analyze, running

    running.run(analyze.analyze(running.settings(), claim, batch, json))


@app.command()
def match(
    claim: ClaimText = None,
    batch: BatchFile = None,
    json: Json = False,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Find earlier fact-checks of a claim."""
    if (claim is None) == (batch is None):
        raise typer.BadParameter("give one of CLAIM or --batch")
    from claimstream.cli import fact_checks, running

    running.run(fact_checks.match(running.settings(kafka, database), claim, batch, json))


@app.command()
def verdicts(json: Json = False, kafka: Kafka = None, database: DatabaseUrl = None) -> None:
    """Wait for pending work, then list each claim's latest verdict."""
    from claimstream.cli import check, running

    running.run(check.list_verdicts(running.settings(kafka, database), json))


@app.command()
def read(source: str, json: Json = False) -> None:
    """Show what is read from a feed, OPML file or page. Stores nothing."""
    from claimstream.cli import read, running

    running.run(read.read(running.settings(), source, json))


@app.command()
def watch(
    cursor: Annotated[
        int | None, typer.Option(min=0, help="Start after this event; 0 replays them all.")
    ] = None,
    json: Json = False,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Print verdicts and reports as they happen."""
    from claimstream.cli import running, watch

    running.run(watch.watch(running.settings(kafka, database), cursor, json), service=True)


@app.command()
def worker(
    stages: Annotated[
        list[str],
        typer.Argument(
            metavar="STAGE...", help="intake, extract, classify, retrieve, reason, score or index."
        ),
    ],
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Run stages as Faust agents on Kafka."""
    from claimstream.cli import running, services

    running.run(services.worker(running.settings(kafka, database), stages), service=True)


@app.command()
def broker(port: Annotated[int, typer.Option(min=1, max=65535)] = 9092) -> None:
    """Download and run an Apache Kafka broker on loopback, to try --kafka."""
    from claimstream.cli import broker, running

    broker.broker(running.settings(), port)


@app.command()
def doctor(
    parts: Annotated[
        list[str] | None, typer.Argument(metavar="[PART...]", help="database, broker or models.")
    ] = None,
    json: Json = False,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Test each part of this installation, and say what is wrong."""
    from claimstream.cli import doctor, running

    running.run(doctor.doctor(running.settings(kafka, database), parts or [], json))


@app.command()
def train(
    data: Data,
    models: Annotated[
        list[str] | None,
        typer.Argument(metavar="[MODEL...]", help="worth, style, tone, fallacy or verdict."),
    ] = None,
    sets: Sets = None,
    limit: Limit = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Instead of weights/ in the home.")
    ] = None,
    fine_tune: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Fine-tune this transformer as a style model."),
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, help="For --fine-tune.")] = 3,
    cache: Cache = None,
) -> None:
    """Refit the small models from labelled data."""
    from claimstream.cli import running, train

    choice = train.Choice(data, models or [], sets or [], limit, cache)
    running.run(train.train(running.settings(), choice, out, fine_tune, epochs))


@app.command("eval")
def evaluate(
    data: Data,
    tasks: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TASK...]", help="verification, matching, checkworthiness, tone or style."
        ),
    ] = None,
    sets: Sets = None,
    limit: Limit = None,
    split: Annotated[str, typer.Option(help="The file of each set to measure on.")] = "dev",
    ablation: Annotated[
        bool, typer.Option("--ablation", help="Also measure simpler systems.")
    ] = False,
    corpus: Annotated[
        str | None, typer.Option(metavar="SET", help="Check claims against this set's corpus.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write each set's verdicts here.")
    ] = None,
    cache: Cache = None,
    json: Json = False,
) -> None:
    """Measure the product on labelled data."""
    from claimstream.cli import running, train

    choice = train.Choice(data, tasks or [], sets or [], limit, cache)
    options = train.Options(split, limit, ablation, corpus, save)
    running.run(train.evaluate(running.settings(), choice, options, json))


app.add_typer(feeds_app, name="feeds")


@feeds_app.command("add")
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


@feeds_app.command("list")
def list_feeds(json: Json = False, kafka: Kafka = None, database: DatabaseUrl = None) -> None:
    """List the feeds, with how each one's last poll went."""
    from claimstream.cli import feeds, running

    running.run(feeds.show(running.settings(kafka, database), json))


@feeds_app.command("remove")
def remove_feed(url_or_id: str, kafka: Kafka = None, database: DatabaseUrl = None) -> None:
    """Unsubscribe. What was read from the feed stays in memory."""
    from claimstream.cli import feeds, running

    running.run(feeds.remove(running.settings(kafka, database), url_or_id))


def main() -> None:
    from claimstream.errors import ClaimstreamError

    try:
        app()
    except ClaimstreamError as error:
        from claimstream.cli.console import complain

        complain(str(error))
        sys.exit(1)
