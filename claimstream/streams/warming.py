"""Loads the language detector and the units at start-up, so the first claims need not wait."""

import asyncio
from collections.abc import Sequence

from claimstream.streams.topology import Stage
from claimstream.text import language
from claimstream.text.numbers import units


async def warm(stages: Sequence[Stage]) -> None:
    names = {stage.name for stage in stages}
    if names & {"extract", "classify"}:
        await asyncio.to_thread(language.detector)
    if names & {"extract", "reason"}:
        await asyncio.to_thread(units.registry)
