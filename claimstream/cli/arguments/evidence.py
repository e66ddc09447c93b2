"""Managing the evidence: `ingest`, `read`, `withdraw`, `feeds` and `sources`."""

from typing import Annotated

import typer

from claimstream.cli.arguments.options import DatabaseUrl, Json, Kafka

feeds_app = typer.Typer(help="Manage the feeds that `serve` polls.", no_args_is_help=True)
sources_app = typer.Typer(help="Say how far each source counts as evidence.", no_args_is_help=True)

Every = Annotated[
    float | None, typer.Option(min=1, max=1e7, metavar="SECONDS", help="How often to poll.")
]


def _statistics_option(text: str, *names: str) -> object:
    return typer.Option(*names, help=text, rich_help_panel="Statistics")


def ingest(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...")],
    fact_checks: Annotated[
        bool, typer.Option("--fact-checks", help="Take ClaimReview, or rows of rated claims.")
    ] = False,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Take the place of what has the same id, address or title."),
    ] = False,
    statistics: Annotated[
        bool,
        _statistics_option("Take one table of statistics, as CSV, TSV or XLSX.", "--statistics"),
    ] = False,
    title: Annotated[str | None, _statistics_option("What it measures, and where.")] = None,
    url: Annotated[str | None, _statistics_option("The publisher's page for it.")] = None,
    subscribe: Annotated[
        bool, _statistics_option("Poll it for new releases.", "--subscribe")
    ] = False,
    sheet: Annotated[str | None, _statistics_option("The sheet to read.")] = None,
    period_column: Annotated[str | None, _statistics_option("The column of periods.")] = None,
    place_column: Annotated[str | None, _statistics_option("The column of places.")] = None,
    decimal: Annotated[str | None, _statistics_option("The decimal mark.")] = None,
    brackets: Annotated[
        str | None, _statistics_option("Whether (45) is negative or positive.")
    ] = None,
    supports_only: Annotated[
        bool, _statistics_option("Its definition is unusual: never refute.", "--supports-only")
    ] = False,
    credit: Annotated[str | None, _statistics_option("A line to show with its quotes.")] = None,
    json: Json = False,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Add files, folders, feeds or URLs to the evidence."""
    options = {
        "title": title,
        "url": url,
        "sheet": sheet,
        "period_column": period_column,
        "place_column": place_column,
        "decimal": decimal,
        "brackets": brackets,
        "supports_only": supports_only,
        "credit": credit,
    }
    if statistics and (len(sources) > 1 or fact_checks or not title):
        raise typer.BadParameter("--statistics takes one table, and needs --title")
    if not statistics and (subscribe or any(options.values())):
        raise typer.BadParameter("that option is only for --statistics")
    from claimstream.cli import running
    from claimstream.cli.commands import ingest

    settings = running.settings(kafka, database)
    if statistics:
        running.run(ingest.ingest_tables(settings, sources[0], options, subscribe, replace, json))
    else:
        running.run(ingest.ingest(settings, sources, fact_checks, json, replace))


def read(source: str, json: Json = False) -> None:
    """Show what is read from a file, feed or page. Stores nothing."""
    from claimstream.cli import running
    from claimstream.cli.commands import read

    running.run(read.read(running.settings(), source, json))


def withdraw(
    documents: Annotated[list[str], typer.Argument(metavar="ID_OR_URL...")],
    erase: Annotated[
        bool, typer.Option("--erase", help="Also delete the text and every quote of it, for good.")
    ] = False,
    database: DatabaseUrl = None,
) -> None:
    """Take documents out of the evidence. What rested on them is checked again."""
    from claimstream.cli import running
    from claimstream.cli.commands import ingest

    running.run(ingest.withdraw(running.settings(database=database), documents, erase=erase))


@feeds_app.command("add")
def add_feeds(
    urls: Annotated[list[str], typer.Argument(metavar="URL...")],
    every: Every = None,
    transcribe: Annotated[
        bool | None, typer.Option(help="Transcribe each new episode that has no transcript.")
    ] = None,
    headlines: Annotated[
        bool,
        typer.Option("--headlines", help="Keep only the headlines, from a news sitemap or a feed."),
    ] = False,
    json: Json = False,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Subscribe to RSS, Atom or JSON feeds, or to the feeds of sites."""
    from claimstream.cli import running
    from claimstream.cli.commands import feeds

    settings = running.settings(kafka, database)
    running.run(
        feeds.add(settings, urls, every, json, transcribe, "headlines" if headlines else "articles")
    )


@feeds_app.command("import")
def import_feeds(
    opml: Annotated[str, typer.Argument(metavar="FILE_OR_URL")],
    every: Every = None,
    json: Json = False,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Subscribe to the feeds in an OPML file. Those that cannot be read are listed."""
    from claimstream.cli import running
    from claimstream.cli.commands import feeds

    running.run(feeds.add_listed(running.settings(kafka, database), opml, every, json))


@feeds_app.command("starter")
def add_starters(
    every: Every = None,
    statistics: Annotated[
        bool, typer.Option("--statistics", help="Instead, to a dozen statistical tables.")
    ] = False,
    headlines: Annotated[
        bool, typer.Option("--headlines", help="Instead, to the world's headlines.")
    ] = False,
    fact_checks: Annotated[
        bool, typer.Option("--fact-checks", help="Instead, to Data Commons' earlier fact-checks.")
    ] = False,
    json: Json = False,
    database: DatabaseUrl = None,
) -> None:
    """Subscribe to a starter list of fact-checkers and news outlets."""
    from claimstream.cli import running
    from claimstream.cli.commands import feeds, ingest

    if statistics and (headlines or fact_checks):
        raise typer.BadParameter("give --statistics on its own")
    settings = running.settings(database=database)
    if headlines or fact_checks:
        running.run(feeds.add_lists(settings, headlines, fact_checks, json))
    running.run(
        ingest.add_starter_tables(settings)
        if statistics
        else feeds.add_starters(settings, every, json)
    )


@feeds_app.command("export")
def export_feeds(database: DatabaseUrl = None) -> None:
    """Print the feeds as OPML."""
    from claimstream.cli import running
    from claimstream.cli.commands import feeds

    running.run(feeds.export(running.settings(database=database)))


@feeds_app.command("list")
def list_feeds(json: Json = False, kafka: Kafka = None, database: DatabaseUrl = None) -> None:
    """List the feeds, with how each one's last poll went."""
    from claimstream.cli import running
    from claimstream.cli.commands import feeds

    running.run(feeds.show(running.settings(kafka, database), json))


@feeds_app.command("remove")
def remove_feed(url_or_id: str, kafka: Kafka = None, database: DatabaseUrl = None) -> None:
    """Unsubscribe. What was read from the feed stays in memory."""
    from claimstream.cli import running
    from claimstream.cli.commands import feeds

    running.run(feeds.remove(running.settings(kafka, database), url_or_id))


@sources_app.command("list")
def list_sources(json: Json = False, database: DatabaseUrl = None) -> None:
    """List the sources in memory, with their tiers."""
    from claimstream.cli import running
    from claimstream.cli.commands import feeds

    running.run(feeds.list_sources(running.settings(database=database), json))


@sources_app.command("set")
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
    from claimstream.cli import running
    from claimstream.cli.commands import feeds

    running.run(
        feeds.set_source(running.settings(database=database), source, tier, watch_only, json)
    )
