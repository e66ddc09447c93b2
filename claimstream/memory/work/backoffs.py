"""The time for which no process calls an outside service after it has failed."""

from typing import NamedTuple

from psycopg.types.json import Jsonb

from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.schemas.research import Failure

FIRST_SECONDS = 30
LONGEST_SECONDS = 900


class Backoff(NamedTuple):
    seconds: float
    failure: Failure


async def current(connection: Connection, service: str) -> Backoff | None:
    """Return the time left of the service's back-off and its cause, or None if it may be called."""
    rows = await fetch_all(
        connection,
        """select extract(epoch from until - now())::float8 as seconds, failure
           from backoffs where service = %s and until > now()""",
        [service],
    )
    return Backoff(rows[0]["seconds"], Failure(**rows[0]["failure"])) if rows else None


async def begin(
    connection: Connection, service: str, failure: Failure, seconds: float | None
) -> None:
    """Stop calls to a failed service for `seconds`.

    Without `seconds`, it starts at `FIRST_SECONDS` and doubles with each failure in a row, up to
    `LONGEST_SECONDS`.
    """
    await connection.execute(
        """insert into backoffs as old
           values (%(service)s, 1, now() + coalesce(%(seconds)s, %(first)s) * interval '1 s',
                   %(failure)s)
           on conflict (service) do update
           set failures = old.failures + 1, failure = excluded.failure,
               until = now() + interval '1 s' * coalesce(
                   %(seconds)s, least(%(first)s * 2 ^ least(old.failures, 10), %(longest)s))
           -- Requests that were in flight together are one failure.
           where old.until <= now()""",
        {
            "service": service,
            "seconds": seconds,
            "first": FIRST_SECONDS,
            "longest": LONGEST_SECONDS,
            "failure": Jsonb(failure.model_dump()),
        },
    )


async def recover(connection: Connection, service: str) -> None:
    """Forget a service's failures after a success, unless it has begun a new back-off since."""
    await connection.execute(
        "delete from backoffs where service = %s and until <= now()", [service]
    )
