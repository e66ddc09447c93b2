"""Running totals that every process adds to."""

from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.telemetry.meter import Totals


async def add(connection: Connection, amounts: Totals) -> None:
    rows = [(*key, float(amount)) for key, amount in amounts.items()]
    if rows:
        await connection.execute(
            """insert into counters as old
               select * from unnest(%s::text[], %s::text[], %s::float8[]) order by 1, 2
               on conflict (name, label) do update set value = old.value + excluded.value""",
            [list(column) for column in zip(*rows, strict=True)],
        )


async def totals(connection: Connection) -> Totals:
    rows = await fetch_all(connection, "select * from counters")
    return {(row["name"], row["label"]): row["value"] for row in rows}
