"""Asking about a claim: `check`, `listen`, `analyze`, `match` and `lookup`."""

from typing import Annotated

import typer

from claimstream.cli.arguments.options import BatchFile, ClaimText, DatabaseUrl, Json, Kafka

Search = Annotated[
    bool | None,
    typer.Option(
        "--search/--no-search",
        help="Use live search, where it is on. A reader's private check needs --search.",
    ),
]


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
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE_OR_URL",
            help="Read the article against this source alone, in private. May be repeated. "
            "The status is 3 if a sentence is refuted, or else 4 if one is unverified.",
        ),
    ] = None,
    follow_links: Annotated[
        bool, typer.Option("--follow-links", help="The pages that it links to are its sources.")
    ] = False,
    model: Annotated[
        str | None, typer.Option(help="An LLM from CLAIMSTREAM_LLMS, ensemble or local.")
    ] = None,
    search: Search = None,
    json: Json = False,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Check a claim, a file of claims, an article or a draft."""
    if [claim, batch, article].count(None) != 2:
        raise typer.BadParameter("give one of CLAIM, --batch or --article")
    if (against or follow_links) and article is None:
        raise typer.BadParameter("--against and --follow-links need --article DRAFT")
    from claimstream.cli import running

    settings = running.settings(kafka, database)
    if article and (against or follow_links):
        from claimstream.cli.commands.check import check_draft

        running.run(check_draft(settings, article, against or [], follow_links, json))
    from claimstream.cli.commands import check

    if article is None:
        running.run(check.check_claims(settings, claim, batch, json, model, search))
    else:
        running.run(check.check_article(settings, article, json, model, search))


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
    from claimstream.cli import running
    from claimstream.cli.commands import listen

    running.run(
        listen.listen(running.settings(kafka, database), source, title, idle, json), service=True
    )


def analyze(claim: ClaimText = None, batch: BatchFile = None, json: Json = False) -> None:
    """Rate a text's check-worthiness, style and tone."""
    if (claim is None) == (batch is None):
        raise typer.BadParameter("give one of CLAIM or --batch")
    from claimstream.cli import running
    from claimstream.cli.commands import queries

    running.run(queries.analyze(running.settings(), claim, batch, json))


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
    from claimstream.cli import running
    from claimstream.cli.commands import queries

    running.run(queries.match(running.settings(kafka, database), claim, batch, json))


def lookup(
    entity: Annotated[str, typer.Argument(help='Such as "Raspberry Pi 5".')],
    attribute: Annotated[str, typer.Argument(help='Such as "weight in grams".')],
    search: Search = None,
    json: Json = False,
    kafka: Kafka = None,
    database: DatabaseUrl = None,
) -> None:
    """Find the value on which independent sources agree."""
    from claimstream.cli import running
    from claimstream.cli.commands import queries

    running.run(queries.look_up(running.settings(kafka, database), entity, attribute, json, search))
