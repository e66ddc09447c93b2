"""Waiting for something to become true. The limits catch hangs; they are not speed targets."""

import asyncio
import time

PATIENCE = 240


def until(probe, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


async def eventually(probe):
    async with asyncio.timeout(PATIENCE):
        while not (result := await probe()):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    return result
