"""What a failed poll says about a feed, and when to try it again."""

from typing import NamedTuple

from claimstream.errors import BadInput, FetchError
from claimstream.ingestors.pacing import SLOW_DOWN
from claimstream.schemas.desk import Health

LONGEST_BACKOFF = 6 * 3600
LONGEST_RETRY_AFTER = 7 * 24 * 3600
SLOW_RETRY = 12
"""Multiplies the backoff of a blocked or broken feed, which is unlikely to recover soon."""


class RetryPlan(NamedTuple):
    health: Health
    retry_in: float


def setback(error: Exception, poll_seconds: float, failures: int, jitter: float) -> RetryPlan:
    """Return a feed's health after a failed poll, and the seconds until it is tried again.

    `jitter` is from 0 to 1, and keeps feeds that failed together from returning together.
    """
    status = error.status if isinstance(error, FetchError) else None
    health: Health = "broken" if isinstance(error, BadInput) else "failing"
    if status in (401, 403, 451):
        health = "blocked"
    elif status in SLOW_DOWN:
        health = "limited"
    elif status == 410:
        health = "gone"
    polls = 2 ** min(failures, 20) * (SLOW_RETRY if health in ("blocked", "broken") else 1)
    backoff = max(poll_seconds, min(poll_seconds * polls, LONGEST_BACKOFF)) * (1 + jitter / 4)
    asked = (error.retry_after or 0) if isinstance(error, FetchError) else 0
    return RetryPlan(health, max(backoff, min(asked, LONGEST_RETRY_AFTER)))
