"""Limits that all processes share: on calls in a sliding window, and on LLMs' tokens in a day."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from claimstream.errors import OverQuota
from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.schemas.accounts import Quota

SECONDS = {"minute": 60, "day": 86_400, "month": 30 * 86_400}

_TODAY = "(now() at time zone 'UTC')::date"


class Rate(NamedTuple):
    requests: int
    seconds: float


class Refusal(NamedTuple):
    rate: Rate
    wait: float
    """The seconds until that rate allows a call."""


async def take_turn(connection: Connection, rates: Sequence[tuple[str, Rate]]) -> Refusal | None:
    """Count one call against each named caller, or else count none and return the longest wait."""
    callers = [caller for caller, _ in rates]
    seconds = [float(rate.seconds) for _, rate in rates]
    for caller in sorted(set(callers)):
        await connection.execute("select pg_advisory_xact_lock(hashtext(%s))", [f"calls {caller}"])
    full = await fetch_all(
        connection,
        """select place, seconds - extract(epoch from statement_timestamp() - at) as wait
           from unnest(%s::text[], %s::float8[], %s::integer[])
               with ordinality windows (caller, seconds, most, place),
           lateral (select at from calls
                    where caller = windows.caller
                      and at > statement_timestamp() - seconds * interval '1 s'
                    order by at desc offset most - 1 limit 1) oldest
           order by wait desc limit 1""",
        [callers, seconds, [rate.requests for _, rate in rates]],
    )
    if full:
        return Refusal(rates[full[0]["place"] - 1][1], full[0]["wait"])
    await connection.execute(
        """insert into calls
           select caller, statement_timestamp(),
                  statement_timestamp() + max(seconds) * interval '1 s'
           from unnest(%s::text[], %s::float8[]) windows (caller, seconds) group by caller""",
        [callers, seconds],
    )
    return None


async def charge(connection: Connection, quotas: Mapping[str, Quota]) -> None:
    """Count one call against each named caller's quota, or raise OverQuota and count none."""
    rates = [
        (caller, Rate(most, SECONDS[window]))
        for caller, quota in quotas.items()
        for window, most in quota._asdict().items()
        if most
    ]
    if refusal := await take_turn(connection, rates):
        window = next(name for name, length in SECONDS.items() if length == refusal.rate.seconds)
        wait = max(1, math.ceil(refusal.wait))
        limit = f"the limit of {refusal.rate.requests:,} a {window} has been reached"
        raise OverQuota(f"{limit}: try again in {_describe_wait(wait)}", wait)


def _describe_wait(seconds: int) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{math.ceil(seconds / length)} {unit}"
    return f"{seconds} s"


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
