"""`backup`, `restore` and `dead-letters`."""

from pathlib import Path
from typing import Annotated

import typer

from claimstream.cli.commands.options import DatabaseUrl, Json

app = typer.Typer()
letters = typer.Typer(help="Deal with messages that could not be processed.", no_args_is_help=True)

Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID...]")]
All = Annotated[bool, typer.Option("--all", help="Every letter.")]


@app.command()
def backup(file: Path, database: DatabaseUrl = None) -> None:
    """Write everything that is stored to a file. The service may keep running."""
    from claimstream.cli import operations, running

    running.run(operations.back_up(running.settings(database=database), file))


@app.command()
def restore(file: Path, database: DatabaseUrl = None) -> None:
    """Load a backup into a new home or an empty database."""
    from claimstream.cli import operations, running

    running.run(operations.restore(running.settings(database=database), file))


@letters.command("list")
def list_letters(json: Json = False, database: DatabaseUrl = None) -> None:
    """List the dead letters, with their causes."""
    from claimstream.cli import operations, running

    running.run(operations.list_letters(running.settings(database=database), json))


@letters.command()
def replay(ids: Ids = None, every: All = False, database: DatabaseUrl = None) -> None:
    """Queue their work again."""
    from claimstream.cli import operations, running

    running.run(operations.replay_letters(running.settings(database=database), _chosen(ids, every)))


@letters.command()
def discard(ids: Ids = None, every: All = False, database: DatabaseUrl = None) -> None:
    """Delete them."""
    from claimstream.cli import operations, running

    running.run(
        operations.discard_letters(running.settings(database=database), _chosen(ids, every))
    )


def _chosen(ids: list[str] | None, every: bool) -> list[str]:
    if bool(ids) == every:
        raise typer.BadParameter("give some ids or --all")
    return ids or []
