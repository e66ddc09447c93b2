"""Waits for the database or the broker to come back."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from claimstream.errors import Outage

log = logging.getLogger(__name__)

Result = TypeVar("Result")


async def retry_through_outages(
    action: Callable[[], Awaitable[Result]], give_up_on: tuple[type[Outage], ...] = ()
) -> Result:
    """Retry an action for as long as it raises Outage, and return its result.

    The kinds of outage in `give_up_on` are raised instead.
    """
    pause = 0.25
    reported = None
    while True:
        try:
            return await action()
        except give_up_on:
            raise
        except Outage as outage:
            if str(outage) != reported:
                reported = str(outage)
                log.warning("%s; trying again", outage)
        await asyncio.sleep(pause)
        pause = min(2 * pause, 3)
