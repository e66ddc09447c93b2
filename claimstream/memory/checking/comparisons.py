"""Each checked article's comparison with its story, and when it is due to be made again."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from psycopg.types.json import Jsonb
from pydantic import BaseModel

from claimstream.memory.evidence import tombstones
from claimstream.memory.evidence.search import as_sql
from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.memory.work import outbox
from claimstream.rules.stories import membership
from claimstream.rules.stories.membership import Opening
from claimstream.rules.stories.pool import LARGE_STORY, Said
from claimstream.schemas.readings import Comparison, Counterpart, Peer
from claimstream.schemas.tasks import CompareTask

MOST_REOPENED = 30
"""When a report joins a story, at most this many of its newest articles are compared again."""
MOST_DISPUTED = 5
"""Of those, at most this many are chosen only because they have a discrepancy."""
SMALL_STORY = 4
"""Up to this many reports, each new one has every article of its story compared again."""

EXCLUDED_FOR_CLAIM = f"""exists (
    select from story_reports report where report.id = {{document}} and (
        (abs(extract(epoch from report.published_at - claims.occasion))
             > {membership.EVENT_WINDOW.total_seconds()}
         or report.published_at is null and claims.occasion is not null and (
             exists (select from aliases where aliases.document_id = report.id) or exists (
                 select from story_reports other
                 where other.story_id = report.story_id offset 2)))
        and not exists (
            select from documents cited join sources using (source)
            where cited.id = report.id and tier in ('primary', 'fact-checker'))
        or exists (
            select from sightings join comparisons on comparisons.id = check_id
            where claim_id = claims.id and comparisons.story_id = report.story_id)))"""
"""SQL that is true if a row of `claims` must not use `{document}` as evidence.

That is so if the document is news of another occasion, unless it is from a primary source or a
fact-checker, or if it is in the claim's own story, which the `compare` stage has already read. An
undated document counts as news of another occasion if a feed brought it, or once its story has
three reports.
"""


class StoredComparison(BaseModel):
    story_id: str | None
    result: Comparison
    holds_claims: bool
    due: bool
    changes: int
    opening: list[float]
    story_size: int
    """How many reports the story has now."""


async def add(
    connection: Connection,
    check_id: str,
    story_id: str | None,
    opening: Opening | None,
    result: Comparison,
    *,
    due: bool,
) -> None:
    await connection.execute(
        """insert into comparisons
               (id, story_id, embedding, names, figures, published_at, result, holds_claims, due)
           values (%s, %s, %s::halfvec, %s, %s, %s, %s, %s, %s)""",
        [
            check_id,
            story_id,
            opening and as_sql(opening.embedding),
            opening.names if opening else [],
            opening.figures if opening else [],
            opening and opening.published_at,
            Jsonb(result.model_dump(mode="json")),
            due,
            due,
        ],
    )


async def find(connection: Connection, check_id: str) -> StoredComparison | None:
    query = """select story_id, result, holds_claims, due, changes,
                      coalesce(embedding::real[], '{}') as opening,
                      (select count(*) from story_reports
                       where story_id = comparisons.story_id) as story_size
               from comparisons where id = %s"""
    rows = await fetch_all(connection, query, [check_id])
    return StoredComparison.model_validate(rows[0]) if rows else None


async def finish(
    connection: Connection,
    check_id: str,
    result: Comparison,
    began: StoredComparison,
    missing: Collection[str],
) -> None:
    """Store the result of a run that began with the comparison as in `began`.

    If the story has changed since, the comparison stays due and another run is queued.
    """
    row = await fetch_one(
        connection,
        """update comparisons
           set result = %s, due = changes != %s, holds_claims = false, missing = %s,
               story_size = %s
           where id = %s returning due""",
        [
            Jsonb(result.model_dump(mode="json")),
            began.changes,
            list(missing),
            began.story_size,
            check_id,
        ],
    )
    if row["due"]:
        await _send(connection, [check_id])


async def give_up(connection: Connection, check_id: str) -> None:
    """Stop retrying a comparison. A check's first one stays due, in case the check is reopened."""
    await connection.execute("update comparisons set due = holds_claims where id = %s", [check_id])


async def read(
    connection: Connection, check_id: str, peers: Sequence[Peer], method: str
) -> list[Said]:
    """Return what has been read of these versions of the reports, by this method."""
    query = "select * from counterparts where check_id = %s and method = %s"
    rows = await fetch_all(connection, query, [check_id, method])
    found = {(row["document_id"], row["version"]): row["found"] for row in rows}
    return [
        (peer, Counterpart(**counterpart))
        for peer in peers
        for counterpart in found.get((peer.document_id, peer.version), [])
    ]


async def save_read(
    connection: Connection, check_id: str, peers: Sequence[Peer], method: str, said: Sequence[Said]
) -> None:
    """Replace what has been read. A report that only code consulted gets an empty row."""
    await tombstones.hold_off(connection)
    erased = await tombstones.among(connection, [peer.document_id for peer in peers])
    found = defaultdict(list)
    for peer, counterpart in said:
        found[peer.document_id].append(counterpart.model_dump(mode="json"))
    await connection.execute("delete from counterparts where check_id = %s", [check_id])
    await connection.cursor().executemany(
        """insert into counterparts select id, %s, %s, %s, %s from comparisons where id = %s
           on conflict do nothing""",
        [
            [peer.document_id, peer.version, method, Jsonb(found[peer.document_id]), check_id]
            for peer in peers
            if peer.document_id not in erased
        ],
    )


async def adopt(
    connection: Connection, story_id: str, document_id: str, check_ids: Sequence[str]
) -> None:
    """Give the story to the report's own check, and to these checks if they are a person's."""
    await connection.execute(
        """update comparisons set story_id = %(story)s, story_size = 0
           where id in (select id from checks where id = any(%(checks)s) and document_id is null)
                 and story_id is null
              or id in (select id from checks where document_id = %(document)s and not retired)
                 and embedding is not null and story_id is distinct from %(story)s""",
        {"story": story_id, "checks": list(check_ids), "document": document_id},
    )


async def reopen(
    connection: Connection, story_ids: Collection[str], document_ids: Sequence[str]
) -> None:
    """Queue the comparisons in these stories that a change to the documents affects.

    They are those that were compared with one of the documents, and the newest of each story that
    a person asked for or that have a discrepancy. A feed's other articles wait until their story
    has doubled, or until `queue_unaware` finds them, so that a large story costs no more a report.
    In a large one, those with a discrepancy wait until it has grown by a quarter.
    """
    rows = await fetch_all(
        connection,
        """with articles as (
               select id, story_id, comparisons.created_at, origin != 'feed' as is_asked,
                      size <= %(small)s or size >= 2 * story_size as has_grown,
                      exists (select from counterparts where check_id = id
                              and counterparts.document_id = any(%(documents)s)) as has_read,
                      (size <= %(large)s or size >= 1.25 * story_size)
                      and exists (select from sightings where check_id = id
                                  and story_finding -> 'signals' ? 'discrepancy') as is_disputed
               from comparisons join checks using (id)
               join (select story_id, count(story_reports.id) as size
                     from unnest(%(stories)s::text[]) story_id
                     left join story_reports using (story_id) group by story_id) _ using (story_id)
               where not retired and state not in ('failed', 'cancelled'))
           select id from (
               select *, row_number() over (partition by story_id, is_asked or has_grown
                                            order by created_at desc) as place
               from articles where is_asked or has_grown or is_disputed) ranked
           where place <= case when is_asked or has_grown then %(most)s else %(disputed)s end
           union select id from articles where has_read""",
        {
            "stories": list(story_ids),
            "documents": list(document_ids),
            "small": SMALL_STORY,
            "large": LARGE_STORY,
            "most": MOST_REOPENED,
            "disputed": MOST_DISPUTED,
        },
    )
    await queue(connection, [row["id"] for row in rows])


async def queue_unaware(connection: Connection, document_id: str, others: Collection[str]) -> None:
    """Queue the comparisons of the other reports, if they were made without this document."""
    rows = await fetch_all(
        connection,
        """select id from comparisons join checks using (id)
           where document_id = any(%(others)s) and not retired
             and state not in ('failed', 'cancelled')
             and comparisons.story_size < (select count(*) from story_reports
                                           where story_id = comparisons.story_id)
             and not exists (select from counterparts
                             where check_id = id and counterparts.document_id = %(document)s)
           order by comparisons.created_at desc limit %(most)s""",
        {"others": list(others), "document": document_id, "most": LARGE_STORY},
    )
    await queue(connection, [row["id"] for row in rows])


async def queue(connection: Connection, check_ids: Sequence[str]) -> None:
    """Mark comparisons as due, and queue a task for each.

    One that is already due gets no second task. Its count of changes rises instead, so that
    `finish` queues another run.
    """
    rows = await fetch_all(
        connection,
        """update comparisons set due = true, changes = changes + 1
           from (select id, due as was_due from comparisons where id = any(%s)
                 order by id for no key update) old
           where comparisons.id = old.id returning old.id, was_due""",
        [list(check_ids)],
    )
    await _send(connection, [row["id"] for row in rows if not row["was_due"]])


async def queue_of_document(connection: Connection, document_id: str) -> None:
    query = "select id from checks where document_id = %s and not retired"
    await queue(
        connection, [row["id"] for row in await fetch_all(connection, query, [document_id])]
    )


async def queue_citing(connection: Connection, document_ids: Sequence[str]) -> None:
    query = "select distinct check_id from counterparts where document_id = any(%s)"
    await queue(
        connection,
        [row["check_id"] for row in await fetch_all(connection, query, [list(document_ids)])],
    )


async def take_lone(connection: Connection, feeds_hourly: int) -> tuple[str, Opening] | None:
    """Return an article of the last day that has no other report, and is due to be looked for.

    The wait doubles each time, from seconds for a person's and from minutes for any other.
    """
    rows = await fetch_all(
        connection,
        """with recent as (
               select comparisons.*, origin = 'person' as is_asked, state, retired
               from comparisons join checks using (id)
               where comparisons.created_at > now() - interval '1 day'
           ), next as (
               select id from recent
               where result -> 'compared_with' = '[]' and embedding is not null
                 and state = 'done' and not retired and not due
                 and (looked_at is null or looked_at < now() - 2 ^ looks
                      * case when is_asked then interval '2 s' else interval '10 min' end)
                 and (is_asked or %s > (select count(*) from recent
                                        where not is_asked and looked_at > now() - interval '1 h'))
                 and exists (select from feeds where kind = 'headlines')
                 and exists (select from headlines)
               order by is_asked desc, looks, created_at desc limit 1)
           update comparisons set looks = looks + 1, looked_at = now() where id in (table next)
           returning id, embedding::real[], names, figures, published_at""",
        [feeds_hourly],
    )
    return (rows[0].pop("id"), Opening(**rows[0])) if rows else None


async def awaited(connection: Connection) -> set[str]:
    """Return the models that were unavailable in some article's latest comparison."""
    query = "select distinct unnest(missing) as name from comparisons where missing != '{}'"
    return {row["name"] for row in await fetch_all(connection, query)}


async def queue_awaiting(connection: Connection, models: Collection[str]) -> None:
    query = "select id from comparisons where missing != '{}' and missing && %s and not due"
    await queue(
        connection, [row["id"] for row in await fetch_all(connection, query, [list(models)])]
    )


async def unfinished(connection: Connection) -> list[CompareTask]:
    """Return tasks for the due repeat comparisons. `checks.unfinished` covers the first ones."""
    query = "select id from comparisons where due and not holds_claims"
    rows = await fetch_all(connection, query)
    return [CompareTask(lane="background", check_id=row["id"]) for row in rows]


async def excluded_documents(
    connection: Connection, claim_id: str, document_ids: Sequence[str]
) -> set[str]:
    """Return the documents that the claim must not use as evidence: see `EXCLUDED_FOR_CLAIM`."""
    rows = await fetch_all(
        connection,
        f"""select document from claims, unnest(%s::text[]) document
            where claims.id = %s and {EXCLUDED_FOR_CLAIM.format(document="document")}""",
        [sorted(set(document_ids)), claim_id],
    )
    return {row["document"] for row in rows}


async def _send(connection: Connection, check_ids: Sequence[str]) -> None:
    tasks = [CompareTask(lane="background", check_id=check_id) for check_id in check_ids]
    await outbox.put(connection, map(outbox.Message.of, tasks))
