"""What the workers are doing, what waits for them, and the running totals that they add to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.telemetry.logs import Meter, Totals

BEAT_SECONDS = 3


async def count(connection: Connection, amounts: Totals) -> None:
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


@dataclass(frozen=True)
class Heartbeat:
    """The state of one topic over all its workers. `waiting` counts tasks; the rest are seconds."""

    waiting: int
    waiting_for: float
    busy_for: float | None
    done_ago: float | None
    heard_ago: float | None


async def beat(connection: Connection, meter: Meter, topics: Sequence[str]) -> None:
    ages = [meter.ages(topic) for topic in topics]
    await connection.execute(
        """insert into heartbeats
           select %s, topic, now() - busy * interval '1 s', now() - done * interval '1 s'
           from unnest(%s::text[], %s::float8[], %s::float8[]) _ (topic, busy, done)
           on conflict (worker, topic) do update
           set busy_since = excluded.busy_since, done_at = excluded.done_at, at = now()""",
        [meter.worker, list(topics), [busy for busy, _ in ages], [done for _, done in ages]],
    )


async def note_lags(connection: Connection, lags: Mapping[str, int]) -> None:
    await connection.execute(
        """insert into lags as old select *, now() from unnest(%s::text[], %s::bigint[])
           on conflict (topic) do update
           set waiting = excluded.waiting,
               since = case when old.waiting > 0 then old.since else now() end""",
        [list(lags), list(lags.values())],
    )


async def of_topics(connection: Connection, topics: Sequence[str]) -> dict[str, Heartbeat]:
    rows = await fetch_all(
        connection,
        """select topic, coalesce(waiting, 0) as waiting,
                  coalesce(date_part('epoch', now() - since), 0) as waiting_for,
                  -- What a killed worker had in hand has gone to another.
                  date_part('epoch', now() - min(busy_since) filter (
                      where at > now() - %s * interval '1 s')) as busy_for,
                  date_part('epoch', now() - max(done_at)) as done_ago,
                  date_part('epoch', now() - max(at)) as heard_ago
           from unnest(%s::text[]) topic left join lags using (topic)
           left join heartbeats using (topic)
           group by topic, waiting, since""",
        [4 * BEAT_SECONDS, list(topics)],
    )
    return {row.pop("topic"): Heartbeat(**row) for row in rows}
