"""Looking after an installation: `doctor`, `backup`, `restore`, `dead-letters`, `train`, `eval`."""

from pathlib import Path
from typing import Annotated

import typer

from claimstream import extras
from claimstream.cli.arguments.options import DatabaseUrl, Json, Kafka

dead_letters_app = typer.Typer(
    help="Deal with messages that could not be processed.", no_args_is_help=True
)

Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID...]")]
All = Annotated[bool, typer.Option("--all", help="Every letter.")]

Data = Annotated[Path, typer.Argument(help="A folder of labelled sets: TASK/SET/SPLIT.jsonl.")]
Sets = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME", help="Use this set. May be repeated.")
]
Limit = Annotated[int | None, typer.Option(min=1, help="Use only the first rows of each set.")]
Cache = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Keep indexes and model outputs here.")
]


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
    from claimstream.cli import running
    from claimstream.cli.commands import doctor

    running.run(doctor.doctor(running.settings(kafka, database), parts or [], json))


def backup(file: Path, database: DatabaseUrl = None) -> None:
    """Write everything that is stored to a file. The service may keep running."""
    from claimstream.cli import running
    from claimstream.cli.commands import maintenance

    running.run(maintenance.back_up(running.settings(database=database), file))


def restore(file: Path, database: DatabaseUrl = None) -> None:
    """Load a backup into a new home or an empty database."""
    from claimstream.cli import running
    from claimstream.cli.commands import maintenance

    running.run(maintenance.restore(running.settings(database=database), file))


@dead_letters_app.command("list")
def list_letters(json: Json = False, database: DatabaseUrl = None) -> None:
    """List the dead letters, with their causes."""
    from claimstream.cli import running
    from claimstream.cli.commands import maintenance

    running.run(maintenance.list_letters(running.settings(database=database), json))


@dead_letters_app.command()
def replay(ids: Ids = None, every: All = False, database: DatabaseUrl = None) -> None:
    """Queue their work again."""
    from claimstream.cli import running
    from claimstream.cli.commands import maintenance

    running.run(
        maintenance.replay_letters(running.settings(database=database), _chosen(ids, every))
    )


@dead_letters_app.command()
def discard(ids: Ids = None, every: All = False, database: DatabaseUrl = None) -> None:
    """Delete them."""
    from claimstream.cli import running
    from claimstream.cli.commands import maintenance

    running.run(
        maintenance.discard_letters(running.settings(database=database), _chosen(ids, every))
    )


def _chosen(ids: list[str] | None, every: bool) -> list[str]:
    """Return the ids of the letters to act on. An empty list means every letter."""
    if bool(ids) == every:
        raise typer.BadParameter("give some ids or --all")
    return ids or []


def train(
    data: Data,
    models: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[MODEL...]", help="worth, style, tone, fallacy, reading, verdict or reader."
        ),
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
    extras.require("training")
    from claimstream.cli import running
    from claimstream.cli.commands import train

    choice = train.Choice(data, models or [], sets or [], limit, cache)
    running.run(train.train(running.settings(), choice, out, fine_tune, epochs))


def evaluate(
    data: Data,
    tasks: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TASK...]",
            help="stories, articles, drafts, verification, matching, checkworthiness, tone or "
            "style.",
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
    extras.require("training")
    from claimstream.cli import running
    from claimstream.cli.commands import train

    choice = train.Choice(data, tasks or [], sets or [], limit, cache)
    options = train.Options(split, limit, ablation, corpus, save)
    running.run(train.evaluate(running.settings(), choice, options, json))
