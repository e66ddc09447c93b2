"""Which process has each piece of work in hand, so that work that kills a process can be found."""

from collections.abc import Collection
from datetime import datetime

from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one


async def begin(connection: Connection, work: Collection[str], worker: str) -> dict[str, int]:
    """Note the work as in hand, and return what of it was in hand when another process died.

    Each comes with its kills: the deaths at which it was the only work in hand, or on trial.
    """
    rows = await fetch_all(
        connection,
        """with begun as (
               insert into attempts select unnest(%(work)s::text[]), %(worker)s, 'in hand'
               on conflict (work, worker) do update set state = 'in hand', at = now())
           select work, count(*) filter (where state = 'on trial' or not exists (
                      select from attempts other
                      where other.worker = left_behind.worker and other.state != 'done'
                        and other.work != left_behind.work)) as kills
           from attempts left_behind
           where work = any(%(work)s) and worker != %(worker)s and state in ('in hand', 'on trial')
           group by work""",
        {"work": sorted(set(work)), "worker": worker},
    )
    return {row["work"]: row["kills"] for row in rows}


async def put_on_trial(connection: Connection, work: str, worker: str) -> None:
    await connection.execute(
        """insert into attempts values (%s, %s, 'on trial')
           on conflict (work, worker) do update set state = 'on trial'""",
        [work, worker],
    )


async def finish(connection: Connection, work: Collection[str], worker: str) -> None:
    """The work has got through a stage, which clears it of the deaths of other processes."""
    await connection.execute(
        """update attempts
           set state = case worker when %s then 'done' else 'cleared' end, at = now()
           where (work, worker) in (select work, worker from attempts
                                    where work = any(%s) and (state != 'done' or worker = %s)
                                    order by work, worker for update)""",
        [worker, list(work), worker],
    )


async def put_down(connection: Connection, work: Collection[str], worker: str) -> None:
    """For a process that stops in good order, with the work unfinished."""
    query = "delete from attempts where work = any(%s) and worker = %s"
    await connection.execute(query, [list(work), worker])


async def since(connection: Connection, moment: datetime) -> set[str]:
    """The work that some process has begun or finished a stage of."""
    rows = await fetch_all(connection, "select work from attempts where at >= %s", [moment])
    return {row["work"] for row in rows}


async def now(connection: Connection) -> datetime:
    moment: datetime = (await fetch_one(connection, "select now()"))["now"]
    return moment
