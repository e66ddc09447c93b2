"""Runs a command's coroutine, and unwinds it in good order on a signal."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any

import typer

from claimstream.settings import Settings, load_settings


def settings(kafka: str | None = None, database: str | None = None) -> Settings:
    return load_settings(kafka=kafka, database_url=database)


def run(command: Coroutine[Any, Any, int | None], *, service: bool = False) -> None:
    """Run a command's coroutine, and exit with its status.

    The status is 1 if the coroutine returns False, which means that it has reported problems. It
    may also return a status of its own.

    SIGINT or SIGTERM cancels it: a service then exits with 0, as that is how a service is stopped,
    and any other command with 128 plus the signal's number.
    """

    async def stoppable() -> int:
        task = asyncio.ensure_future(command)
        received = []

        def stop(number: int) -> None:
            received.append(number)
            task.cancel()
            signal.signal(number, signal.SIG_DFL)  # A second signal ends the process at once.

        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop, number)
        try:
            result = await task
            return int(not result) if isinstance(result, bool) else result or 0
        except asyncio.CancelledError:
            if not received:
                raise
            return 0 if service else 128 + received[0]

    raise typer.Exit(asyncio.run(stoppable()))
