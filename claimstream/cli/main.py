"""The command line. Each command imports its work inside, so that --help answers at once."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from claimstream import DEFAULT_PORT, __version__
from claimstream.cli.commands import accounts, desk, feeds, operations, research, training
from claimstream.cli.commands.options import BatchFile, ClaimText, DatabaseUrl, Json, Kafka

app = typer.Typer(
    help="A self-hosted, streaming fact checker.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Importing it would more than double the time that --help takes.
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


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
        str, typer.Option(help="Beyond loopback needs CLAIMSTREAM_TOKEN or an account.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = DEFAULT_PORT,
    stages: Annotated[bool, typer.Option(help="On Kafka, workers can run them instead.")] = True,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Run the gateway, its desk, the stages and the feed poller."""
    from claimstream.cli import running, services

    running.run(services.serve(running.settings(kafka, database), host, port, stages), service=True)


def _for_a_table(text: str, *names: str) -> object:
    return typer.Option(*names, help=text, rich_help_panel="Statistics")


@app.command()
def ingest(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...")],
    fact_checks: Annotated[
        bool, typer.Option("--fact-checks", help="Take ClaimReview, or rows of rated claims.")
    ] = False,
    statistics: Annotated[
        bool, _for_a_table("Take one table of statistics, as CSV, TSV or XLSX.", "--statistics")
    ] = False,
    title: Annotated[str | None, _for_a_table("What it measures, and where.")] = None,
    url: Annotated[str | None, _for_a_table("The publisher's page for it.")] = None,
    subscribe: Annotated[bool, _for_a_table("Poll it for new releases.", "--subscribe")] = False,
    sheet: Annotated[str | None, _for_a_table("The sheet to read.")] = None,
    period_column: Annotated[str | None, _for_a_table("The column of periods.")] = None,
    place_column: Annotated[str | None, _for_a_table("The column of places.")] = None,
    decimal: Annotated[str | None, _for_a_table("The decimal mark.")] = None,
    json: Json = False,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Add files, folders, feeds or URLs to the evidence."""
    options = {"title": title, "url": url, "sheet": sheet, "decimal": decimal}
    options |= {"period_column": period_column, "place_column": place_column}
    if statistics and (len(sources) > 1 or fact_checks or not title):
        raise typer.BadParameter("--statistics takes one table, and needs --title")
    if not statistics and (subscribe or any(options.values())):
        raise typer.BadParameter("that option is only for --statistics")
    from claimstream.cli import ingest, running, tables

    settings = running.settings(kafka, database)
    if statistics:
        running.run(tables.ingest(settings, sources[0], options, subscribe, json))
    else:
        running.run(ingest.ingest(settings, sources, fact_checks, json))


@app.command()
def check(
    claim: ClaimText = None,
    batch: BatchFile = None,
    article: Annotated[
        str | None,
        typer.Option(
            metavar="FILE_OR_URL",
            help="A page, text, PDF, Word file, subtitles, recording or picture.",
        ),
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="An LLM from CLAIMSTREAM_LLMS, ensemble or local.")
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
        running.run(check.check_claims(settings, claim, batch, json, model))
    else:
        running.run(check.check_article(settings, article, json, model))


@app.command()
def listen(
    source: Annotated[
        str, typer.Argument(help="A stream's address, a growing file, or - for captions on stdin.")
    ],
    title: Annotated[str | None, typer.Option(help="Its name on the desk.")] = None,
    idle: Annotated[
        float,
        typer.Option(
            min=0.1, max=86_400, metavar="SECONDS", help="Stop when nothing comes for so long."
        ),
    ] = 30,
    json: Json = False,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Check the claims in live speech or captions."""
    from claimstream.cli import listen, running

    running.run(
        listen.listen(running.settings(kafka, database), source, title, idle, json), service=True
    )


@app.command()
def analyze(claim: ClaimText = None, batch: BatchFile = None, json: Json = False) -> None:
    """Rate a text's check-worthiness, style and tone."""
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
    """Wait for pending work, then list the latest verdicts."""
    from claimstream.cli import check, running

    running.run(check.list_verdicts(running.settings(kafka, database), json))


@app.command()
def stories(json: Json = False, kafka: Kafka = None, database: DatabaseUrl = None) -> None:
    """List the stories, and where their reports differ."""
    from claimstream.cli import running, stories

    running.run(stories.list_stories(running.settings(kafka, database), json))


@app.command()
def read(source: str, json: Json = False) -> None:
    """Show what is read from a file, feed or page. Stores nothing."""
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
            metavar="STAGE...",
            help="intake, extract, compare, classify, retrieve, reason, research, judge, score, "
            "index or revisit. extract also runs compare.",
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
    """Download and run Apache Kafka on loopback, to try --kafka."""
    from claimstream.cli import broker, running

    broker.broker(running.settings(), port)


@app.command()
def doctor(
    parts: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PART...]", help="database, broker, models or services."),
    ] = None,
    json: Json = False,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Test each part of this installation, and say what is wrong."""
    from claimstream.cli import doctor, running

    running.run(doctor.doctor(running.settings(kafka, database), parts or [], json))


@app.command()
def extension(folder: Annotated[Path, typer.Argument()] = Path("claimstream-extension")) -> None:
    """Write the browser extension to a folder, ready to load."""
    from claimstream import browser_extension

    chrome, firefox = browser_extension.write(folder.resolve())
    print("Chrome: at chrome://extensions, turn on Developer mode, click Load unpacked, and choose")
    print(f"  {chrome}")
    print("Firefox: at about:debugging, click This Firefox and Load Temporary Add-on, and choose")
    print(f"  {firefox}")


app.add_typer(research.app)
app.add_typer(desk.app)
app.add_typer(training.app)
app.add_typer(accounts.app)
app.add_typer(operations.app)
app.add_typer(accounts.users, name="users")
app.add_typer(accounts.keys, name="keys")
app.add_typer(operations.letters, name="dead-letters")
app.add_typer(feeds.app, name="feeds")
app.add_typer(desk.sources, name="sources")
app.add_typer(desk.webhooks, name="webhooks")


def main() -> None:
    from claimstream.cli import garbage
    from claimstream.errors import ClaimstreamError

    garbage.put_off()
    try:
        app()
    except ClaimstreamError as error:
        from claimstream.cli.console import complain

        complain(str(error))
        sys.exit(1)
