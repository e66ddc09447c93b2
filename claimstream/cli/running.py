"""Runs a command's coroutine, and unwinds it in good order on a signal."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any

import typer

from claimstream.settings import Settings, load_settings


def settings(kafka: str | None = None, database: str | None = None) -> Settings:
    return load_settings(kafka=kafka, database_url=database)


def run(command: Coroutine[Any, Any, bool | None], *, service: bool = False) -> None:
    """A command returns False when it has reported problems. A signal is how a service ends."""

    async def stoppable() -> int:
        task = asyncio.ensure_future(command)
        received = []

        def stop(number: int) -> None:
            received.append(number)
            task.cancel()
            signal.signal(number, signal.SIG_DFL)  # A second one ends the process at once.

        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop, number)
        try:
            return 1 if await task is False else 0
        except asyncio.CancelledError:
            if not received:
                raise
            return 0 if service else 128 + received[0]

    raise typer.Exit(asyncio.run(stoppable()))
