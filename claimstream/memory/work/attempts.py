"""Which process is running each piece of work, so that work that crashes a process can be found.

A row stays 'in hand' if its process dies. Work that is suspected of a crash is run 'on trial', so
that another crash counts against it.
"""

from collections.abc import Collection
from datetime import datetime

from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.memory.postgres.locks import WORKER_IS_ALIVE


async def begin(connection: Connection, work: Collection[str], worker: str) -> dict[str, int]:
    """Record that the worker has begun the work, and return what dead processes left unfinished.

    The result maps each such piece of work to its kills: the number of processes that died while it
    was their only work, or was on trial. A live process may hold the same work, since Kafka can
    deliver a task twice, and that is no kill.
    """
    rows = await fetch_all(
        connection,
        f"""with begun as (
               insert into attempts select unnest(%(work)s::text[]), %(worker)s, 'in hand'
               on conflict (work, worker) do update set state = 'in hand', at = now())
           select work, count(*) filter (where state = 'on trial' or not exists (
                      select from attempts other
                      where other.worker = left_behind.worker and other.state != 'done'
                        and other.work != left_behind.work)) as kills
           from attempts left_behind
           where work = any(%(work)s) and worker != %(worker)s and state in ('in hand', 'on trial')
             and not {WORKER_IS_ALIVE}
           group by work""",
        {"work": sorted(set(work)), "worker": worker},
    )
    return {row["work"]: row["kills"] for row in rows}


async def put_on_trial(connection: Connection, work: str, worker: str) -> None:
    """Record that the work is a suspect, so that it is blamed if this process dies."""
    await connection.execute(
        """insert into attempts values (%s, %s, 'on trial')
           on conflict (work, worker) do update set state = 'on trial'""",
        [work, worker],
    )


async def finish(connection: Connection, work: Collection[str], worker: str) -> None:
    """Record that the work has passed a stage, which clears it of blame for earlier crashes."""
    await connection.execute(
        """update attempts
           set state = case worker when %s then 'done' else 'cleared' end, at = now()
           where (work, worker) in (select work, worker from attempts
                                    where work = any(%s) and (state != 'done' or worker = %s)
                                    order by work, worker for update)""",
        [worker, list(work), worker],
    )


async def release(connection: Connection, work: Collection[str], worker: str) -> None:
    """Forget work that was stopped or that raised an error, so that it is not taken for a crash."""
    query = "delete from attempts where work = any(%s) and worker = %s"
    await connection.execute(query, [list(work), worker])


async def since(connection: Connection, moment: datetime) -> set[str]:
    """Return the work for which any process has begun or finished a stage since the moment."""
    rows = await fetch_all(connection, "select work from attempts where at >= %s", [moment])
    return {row["work"] for row in rows}


async def now(connection: Connection) -> datetime:
    moment: datetime = (await fetch_one(connection, "select now()"))["now"]
    return moment
