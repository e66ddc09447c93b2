"""Documents whose new passages have yet to be matched against the watched claims."""

from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.memory.work import outbox
from claimstream.schemas.tasks import EvidenceAdded

_ON_CONFLICT = """on conflict (document_id) do update
                  set after_mark = least(old.after_mark, excluded.after_mark),
                      mark = greatest(old.mark, excluded.mark)
                  returning document_id"""


async def hand_out(connection: Connection) -> None:
    """Queue a task for each document that has had passages since the last call."""
    (corpus,) = await fetch_all(connection, "select mark, revisited from corpus for update")
    await skip(connection)
    rows = await fetch_all(
        connection,
        f"""insert into unmatched_documents as old
            select distinct document_id, %(revisited)s::bigint, %(mark)s::bigint from passages
            where mark > %(revisited)s
              and exists (select from claims where searched_mark < %(mark)s and not resting)
            order by 1 {_ON_CONFLICT}""",
        corpus,
    )
    await outbox.put(connection, [outbox.Message.of(EvidenceAdded(**row)) for row in rows])


async def passages_of(connection: Connection, document_id: str) -> tuple[int, list[int]] | None:
    """Return the mark to match up to, and the ids of the document's unmatched passages.

    Return None if the document has already been matched.
    """
    rows = await fetch_all(
        connection,
        """select due.mark, array(
               select id from passages
               where document_id = due.document_id and mark > after_mark and mark <= due.mark
               order by id) as passages
           from unmatched_documents due where document_id = %s""",
        [document_id],
    )
    return (rows[0]["mark"], rows[0]["passages"]) if rows else None


async def finish(connection: Connection, document_id: str, mark: int | None = None) -> None:
    """Record that a document has been matched up to `mark`, or entirely if there is no mark.

    If it has gained passages since that mark, it stays unmatched for the task that they queued.
    """
    query = "delete from unmatched_documents where document_id = %s and mark <= coalesce(%s, mark)"
    await connection.execute(query, [document_id, mark])


async def skip(connection: Connection) -> None:
    """Record that all passages so far have been handed out, without queueing any task."""
    await connection.execute("update corpus set revisited = mark")


async def requeue(connection: Connection, task: EvidenceAdded) -> None:
    """Queue a task that was given up, and mark its passages as unmatched again."""
    if task.document_id:
        await connection.execute(
            f"""insert into unmatched_documents as old
                select id, 0, mark from documents, corpus where id = %s {_ON_CONFLICT}""",
            [task.document_id],
        )
    else:
        await connection.execute(
            """update corpus
               set revisited = least(revisited, (select min(searched_mark) from claims))"""
        )
    await outbox.put(connection, [outbox.Message.of(task)])


async def unfinished(connection: Connection) -> list[EvidenceAdded]:
    query = """select document_id from unmatched_documents
               union all select null from corpus where revisited < mark"""
    return [EvidenceAdded(**row) for row in await fetch_all(connection, query)]
