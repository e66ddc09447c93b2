"""The desk's queue: a row for each cluster of wordings, and what editors do with a row.

Ranking every claim at each request would take seconds. So rows are stored, triggers note what has
changed, and those rows are worked out again before the queue is read.
"""

from collections.abc import Sequence

from psycopg.rows import DictRow

from claimstream.errors import Conflict
from claimstream.memory.evidence import edits
from claimstream.memory.evidence.search import IS_CURRENT
from claimstream.memory.people import watchlists
from claimstream.memory.people.desk import DISPUTED
from claimstream.memory.postgres.database import Connection, Database, fetch_all
from claimstream.schemas.desk import QueueFilter

USUAL_WORTH = 0.5
"""The check-worthiness assumed for a claim that was only asked on its own, and so never rated."""
CHANGES_AT_ONCE = 2_000

_MENDED = f"""(exists (select from edits where edits.claim_id = claims.id and {edits.STANDS})
    and not exists (
    select from sightings standing join checks on checks.id = standing.check_id
    where standing.claim_id = claims.id and not retired))"""

_ROWS = f"""
with seen as (
    select cluster, count(distinct coalesce(place, '')) filter (where check_id is not null)
               as sightings,
           count(distinct claims.id) as wordings, max(worth) as worth,
           max(coalesce(seen_at, claims.created_at)) as last_seen_at,
           coalesce(array_agg(distinct outlet) filter (where outlet is not null), '{{}}') as sources
    from claims left join (sightings join checks on checks.id = check_id and not retired
                                                and state not in ('failed', 'cancelled'))
                on claim_id = claims.id,
         unnest(source || carried_by) outlet
    where cluster = any(%(clusters)s) and (not claims.private or {DISPUTED})
      -- The desk answers for a review, even once the claim's checks are gone.
      and (check_id is not null or exists (select from reviews where reviews.claim_id = claims.id)
           or {_MENDED})
    group by cluster
), handled as (
    select cluster, max(dismissed_at) as dismissed_at, max(taker) as taker,
           (array_agg(taker_name order by taker desc nulls last))[1] as taker_name
    from claims join triage on claim_id = id where cluster = any(%(clusters)s) group by cluster
), reviewed as (
    select cluster, max(verdicts.created_at) as reviewed_at
    from claims join reviews on reviews.claim_id = id
    join verdicts on (verdicts.claim_id, verdicts.revision) = (id, reviews.revision)
    where cluster = any(%(clusters)s) group by cluster)
insert into queue_rows
-- Of a fact's wordings: one that is disputed, found wrong since the last review, or reviewed.
select distinct on (cluster) cluster, id, label, is_alarm,
       coalesce(label = 'supported' and (verdict -> 'independent_sources')::int > 1, false),
       is_flagged,
       -- A dismissed row comes back when it is found wrong, disputed or repeated afterwards.
       coalesce(dismissed_at > greatest(disputed_at, repeated_at, '-infinity', case
           when is_flagged or is_alarm and verdict #>> '{{change,previous}}' is distinct from label
           then verdicts.created_at end), false),
       disputes, wordings, sightings, sources, worth, taker, taker_name, last_seen_at, repeated_by
from seen join claims using (cluster)
left join handled using (cluster) left join reviewed using (cluster)
left join verdicts on claim_id = id and verdicts.revision = claims.revision
-- An outlet that did not have a claim when an editor found it wrong needs a request of its own.
left join lateral (
    select source, min(seen_at) from sightings join checks on checks.id = check_id
    where sightings.claim_id = claims.id and source is not null and not checks.private
      and label in ('refuted', 'mixed') and verdicts.verdict ->> 'review' is not null
    group by source having min(seen_at) > reviewed_at and not bool_and(retired)
    order by 2 desc limit 1) repeated (repeated_by, repeated_at) on true,
lateral (select (verdict #>> '{{review,flagged}}')::boolean or repeated_by is not null
        ) review (is_flagged),
lateral (select {_MENDED}) mended (is_mended),
lateral (select coalesce(label in ('refuted', 'mixed') and is_flagged is null and not is_mended
                         and not verdict -> 'signals' ? 'doubtful'
                         and verdicts.created_at > coalesce(reviewed_at, '-infinity'), false)
        ) alarm (is_alarm),
lateral (select count(*), max(created_at) from disputes where disputes.claim_id = id and not settled
        ) open (disputes, disputed_at)
where (not private or {DISPUTED}) and ({IS_CURRENT} or is_mended or {DISPUTED})
order by cluster, disputes desc, is_alarm desc, is_flagged desc nulls last, is_mended desc,
         array_position(array['refuted', 'mixed', 'supported', 'unverified'], label),
         claims.created_at"""

_PAGE = f"""
with page as (
    select *, count(*) over () as total, row_number() over (
               order by urgent desc, is_alarm desc, is_confirmed,
                        coalesce(worth, {USUAL_WORTH}) * (1 + ln(greatest(cardinality(sources), 1)))
                            desc,
                        last_seen_at desc, cluster) as place
    from queue_rows, lateral (select disputes > 0 or is_flagged is true) _ (urgent)
    where (last_seen_at > now() - make_interval(days => %(days)s)
           or urgent or %(view)s in ('reviewed', 'mine'))
      and case %(view)s when 'open' then (urgent or is_flagged is null) and not is_dismissed
                        when 'flagged' then urgent and not is_dismissed
                        when 'waiting' then label is null
                        when 'mine' then taker = %(editor)s
                        when 'dismissed' then is_dismissed
                        else is_flagged is not null end
      and (%(verdict)s::text is null or label = %(verdict)s)
      and (%(outlet)s::text is null or %(outlet)s = any(sources))
      and {{watched}}
    order by place limit %(limit)s offset %(offset)s)
select page.*, text as claim, verdict, {_MENDED} as is_mended, exists (
    select from edits join claims mended on mended.id = edits.claim_id
    where mended.cluster = page.cluster) as has_edits
from page join claims on id = page.claim_id
left join verdicts on verdicts.claim_id = id and verdicts.revision = claims.revision
order by place"""

_IN_ITS_ROW = "cluster = (select cluster from claims where id = %(claim)s)"


async def catch_up(database: Database) -> None:
    """Recompute the queue's rows for everything that has changed. Call it before reading them."""
    more = True
    while more:
        async with database.transaction() as connection:
            more = await _take_in_changes(connection)


async def _take_in_changes(connection: Connection) -> bool:
    """Recompute the rows for one batch of changes, and return whether more may be left."""
    await connection.execute("select pg_advisory_xact_lock(hashtext('claimstream queue'))")
    changes = await fetch_all(
        connection,
        """with taken as (
               delete from queue_changes
               where id in (select id from queue_changes order by id limit %s) returning *)
           select taken.cluster as was, claims.cluster as is_now
           from taken left join claims on claims.id = claim_id""",
        [CHANGES_AT_ONCE],
    )
    if clusters := sorted({name for change in changes for name in change.values() if name}):
        await connection.execute("delete from queue_rows where cluster = any(%s)", [clusters])
        await connection.execute(_ROWS, {"clusters": clusters}, prepare=False)
    return len(changes) == CHANGES_AT_ONCE


async def page(connection: Connection, wanted: QueueFilter, editor: str) -> list[DictRow]:
    watched = "true"
    if wanted.watchlist:
        matches = await watchlists.condition(connection, wanted.watchlist)
        watched = f"cluster in (select cluster from claims where {matches})"
    # The statement is not prepared, because each filter needs a different query plan.
    query, params = _PAGE.format(watched=watched), dict(wanted) | {"editor": editor}
    return await (await connection.execute(query, params, prepare=False)).fetchall()


async def take(connection: Connection, claim_id: str, editor: str, name: str) -> None:
    await connection.execute("select pg_advisory_xact_lock(hashtext('claimstream triage'))")
    taken = await handling(connection, claim_id)
    if taken["taker"] not in (None, editor):
        raise Conflict(f"{taken['taker_name']} has already taken this claim")
    await connection.execute(
        """insert into triage values (%s, %s, %s) on conflict (claim_id)
           do update set taker = excluded.taker, taker_name = excluded.taker_name""",
        [claim_id, editor, name],
    )


async def release(connection: Connection, claim_id: str) -> None:
    await _clear(connection, claim_id, "taker = null, taker_name = null")


async def dismiss(connection: Connection, claim_id: str) -> None:
    await release(connection, claim_id)
    await connection.execute(
        """insert into triage (claim_id, dismissed_at) values (%s, now())
           on conflict (claim_id) do update set dismissed_at = now()""",
        [claim_id],
    )


async def restore(connection: Connection, claim_id: str) -> None:
    await _clear(connection, claim_id, "dismissed_at = null")


async def handling(connection: Connection, claim_id: str) -> DictRow:
    """Return the `taker` and `taker_name` of the claim's row, both None if no editor has it."""
    rows = await fetch_all(
        connection,
        f"""select taker, taker_name from triage join claims on id = claim_id
            where {_IN_ITS_ROW} and taker is not null order by taker desc limit 1""",
        {"claim": claim_id},
    )
    return rows[0] if rows else {"taker": None, "taker_name": None}


async def are_public(connection: Connection, claim_ids: Sequence[str]) -> bool:
    query = "select from claims where id = any(%s) and not private"
    return len(await fetch_all(connection, query, [list(claim_ids)])) == len(set(claim_ids))


async def _clear(connection: Connection, claim_id: str, fields: str) -> None:
    query = f"update triage set {fields} from claims where id = claim_id and {_IN_ITS_ROW}"
    await connection.execute(query, {"claim": claim_id})
