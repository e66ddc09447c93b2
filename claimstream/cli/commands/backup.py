"""`backup` and `restore`: copy everything that is stored to a file, and back."""

from pathlib import Path

from claimstream.cli import console
from claimstream.memory.postgres import backups
from claimstream.settings import Settings


async def back_up(settings: Settings, path: Path) -> None:
    await backups.back_up(settings, path)
    console.tell(f"Wrote {path}")


async def restore(settings: Settings, path: Path) -> None:
    await backups.restore(settings, path)
    console.tell(f"Restored {path}")
