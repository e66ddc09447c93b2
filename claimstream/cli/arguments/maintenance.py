"""Looking after an installation: `doctor`, `backup`, `restore` and `dead-letters`."""

from pathlib import Path
from typing import Annotated

import typer

from claimstream.cli.arguments.options import DatabaseUrl, Json, Kafka

dead_letters_app = typer.Typer(
    help="Deal with messages that could not be processed.", no_args_is_help=True
)

Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID...]")]
All = Annotated[bool, typer.Option("--all", help="Every letter.")]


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
    from claimstream.cli.commands import backup

    running.run(backup.back_up(running.settings(database=database), file))


def restore(file: Path, database: DatabaseUrl = None) -> None:
    """Load a backup into a new home or an empty database."""
    from claimstream.cli import running
    from claimstream.cli.commands import backup

    running.run(backup.restore(running.settings(database=database), file))


@dead_letters_app.command("list")
def list_letters(json: Json = False, database: DatabaseUrl = None) -> None:
    """List the dead letters, with their causes."""
    from claimstream.cli import running
    from claimstream.cli.commands import dead_letters

    running.run(dead_letters.list_letters(running.settings(database=database), json))


@dead_letters_app.command()
def replay(ids: Ids = None, every: All = False, database: DatabaseUrl = None) -> None:
    """Queue their work again."""
    from claimstream.cli import running
    from claimstream.cli.commands import dead_letters

    running.run(
        dead_letters.replay_letters(running.settings(database=database), _chosen(ids, every))
    )


@dead_letters_app.command()
def discard(ids: Ids = None, every: All = False, database: DatabaseUrl = None) -> None:
    """Delete them."""
    from claimstream.cli import running
    from claimstream.cli.commands import dead_letters

    running.run(
        dead_letters.discard_letters(running.settings(database=database), _chosen(ids, every))
    )


def _chosen(ids: list[str] | None, every: bool) -> list[str]:
    """Return the ids of the letters to act on. An empty list means every letter."""
    if bool(ids) == every:
        raise typer.BadParameter("give some ids or --all")
    return ids or []
