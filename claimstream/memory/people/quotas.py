"""Sliding windows over each caller's calls, shared by all gateways."""

import math
from collections.abc import Mapping

from claimstream.errors import OverQuota
from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.schemas.accounts import Quota

SECONDS = {"minute": 60, "day": 86_400, "month": 30 * 86_400}


async def charge(connection: Connection, quotas: Mapping[str, Quota]) -> None:
    """Count one call against each named caller, or raise OverQuota and count none."""
    windows = [
        (caller, window, SECONDS[window], most)
        for caller, quota in sorted(quotas.items())
        for window, most in quota._asdict().items()
        if most
    ]
    if not windows:
        return
    for caller in sorted(quotas):
        await connection.execute("select pg_advisory_xact_lock(hashtext(%s))", [f"calls {caller}"])
    columns = [list(column) for column in zip(*windows, strict=True)]
    full = await fetch_all(
        connection,
        """select name, most, seconds - extract(epoch from statement_timestamp() - at) as wait
           from unnest(%s::text[], %s::text[], %s::integer[], %s::integer[])
               windows (caller, name, seconds, most),
           lateral (select at from calls
                    where caller = windows.caller
                      and at > statement_timestamp() - seconds * interval '1 s'
                    order by at desc offset most - 1 limit 1) oldest
           order by wait desc limit 1""",
        columns,
    )
    if full:
        wait = max(1, math.ceil(full[0]["wait"]))
        limit = f"the limit of {full[0]['most']:,} a {full[0]['name']} has been reached"
        raise OverQuota(f"{limit}: try again in {_describe_wait(wait)}", wait)
    await connection.execute(
        """insert into calls
           select caller, statement_timestamp(),
                  statement_timestamp() + max(seconds) * interval '1 s'
           from unnest(%s::text[], %s::integer[]) windows (caller, seconds) group by caller""",
        [columns[0], columns[2]],
    )


def _describe_wait(seconds: int) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{math.ceil(seconds / length)} {unit}"
    return f"{seconds} s"
