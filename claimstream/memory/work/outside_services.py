"""State that all processes share about outside services: back-off, rate limits and token use.

A "rest" is the time for which a service is not called after it has failed.
"""

from collections.abc import Sequence
from typing import NamedTuple

from psycopg.types.json import Jsonb

from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.schemas.research import Failure

FIRST_REST = 30
LONGEST_REST = 900

_TODAY = "(now() at time zone 'UTC')::date"


class Rate(NamedTuple):
    requests: int
    seconds: float


class Rest(NamedTuple):
    seconds: float
    failure: Failure


async def resting(connection: Connection, service: str) -> Rest | None:
    """Return the time left of the service's rest and its cause, or None if it may be called."""
    rows = await fetch_all(
        connection,
        """select extract(epoch from until - now())::float8 as seconds, failure
           from rests where service = %s and until > now()""",
        [service],
    )
    return Rest(rows[0]["seconds"], Failure(**rows[0]["failure"])) if rows else None


async def rest(
    connection: Connection, service: str, failure: Failure, seconds: float | None
) -> None:
    """Stop calls to a failed service for `seconds`.

    Without `seconds`, the rest starts at `FIRST_REST` and doubles with each failure in a row, up to
    `LONGEST_REST`.
    """
    await connection.execute(
        """insert into rests as old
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
            "first": FIRST_REST,
            "longest": LONGEST_REST,
            "failure": Jsonb(failure.model_dump()),
        },
    )


async def recover(connection: Connection, service: str) -> None:
    """Forget a service's failures after a success, unless it has begun a new rest meanwhile."""
    await connection.execute("delete from rests where service = %s and until <= now()", [service])


async def take_turn(connection: Connection, service: str, rate: Rate) -> float:
    """Count a request and return 0 if the rate allows it now, or else the seconds to wait."""
    await connection.execute("select pg_advisory_xact_lock(hashtext(%s))", [f"turns {service}"])
    await connection.execute(
        "delete from turns where service = %s and at <= clock_timestamp() - %s * interval '1 s'",
        [service, rate.seconds],
    )
    full = await fetch_all(
        connection,
        """select extract(epoch from clock_timestamp() - at)::float8 as age
           from turns where service = %s order by at desc offset %s limit 1""",
        [service, rate.requests - 1],
    )
    if full:
        return max(rate.seconds - float(full[0]["age"]), 0.01)
    await connection.execute("insert into turns values (%s, clock_timestamp())", [service])
    return 0


async def was_searched(connection: Connection, search_id: str) -> bool:
    query = "select from searches where id = %s and fresh_until > now()"
    return bool(await fetch_all(connection, query, [search_id]))


async def note_searches(connection: Connection, searches: Sequence[tuple[str, float]]) -> None:
    """Record searches, each as its id and the seconds for which its results stay fresh."""
    await connection.execute(
        """delete from searches where id in (
               select id from searches where fresh_until <= now() for update skip locked)"""
    )
    await connection.cursor().executemany(
        """insert into searches values (%s, now() + %s * interval '1 s')
           on conflict (id) do update set fresh_until = excluded.fresh_until""",
        sorted(searches),
    )


async def reserve_tokens(connection: Connection, model: str, tokens: int, cap: int) -> bool:
    """Count the tokens and return True, unless all models together would pass the day's cap."""
    await connection.execute("select pg_advisory_xact_lock(hashtext('claimstream tokens'))")
    row = await fetch_one(
        connection,
        f"select coalesce(sum(tokens), 0) as used from token_counts where day = {_TODAY}",
    )
    if row["used"] + tokens > cap:
        return False
    await count_tokens(connection, model, tokens)
    return True


async def count_tokens(connection: Connection, model: str, tokens: int) -> None:
    await connection.execute(
        f"""insert into token_counts as old values ({_TODAY}, %(model)s, greatest(%(tokens)s, 0))
            on conflict (day, model) do update set tokens = greatest(old.tokens + %(tokens)s, 0)""",
        {"model": model, "tokens": tokens},
    )


async def tokens_today(connection: Connection) -> dict[str, int]:
    query = f"select model, tokens from token_counts where day = {_TODAY}"
    return {row["model"]: row["tokens"] for row in await fetch_all(connection, query)}
