"""How a command ends on a signal."""

import asyncio
import signal
from contextlib import suppress

import pytest
import typer

from claimstream.cli import running
from claimstream.concurrency import together


def test_a_service_ends_although_a_job_swallows_its_first_cancellation(monkeypatch):
    monkeypatch.setattr(running, "CANCEL_AGAIN_SECONDS", 0.01)
    outlived = []

    async def job():
        signal.raise_signal(signal.SIGTERM)
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(30)
        await asyncio.sleep(30)
        outlived.append(True)

    with pytest.raises(typer.Exit) as ended:
        running.run(together(job), service=True)

    assert (ended.value.exit_code, outlived) == (0, [])
