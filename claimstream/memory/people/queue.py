"""The desk's queue, and what editors do with its rows.

Each claim is in one view, by its own state. A row is those wordings of a fact that share a view.

Ranking every claim at each request would take seconds. So rows are stored, triggers note what has
changed, and those rows are worked out again before the queue is read.
"""

from collections.abc import Sequence

from psycopg.rows import DictRow

from claimstream.errors import Conflict
from claimstream.memory.checking.claim_search import IS_CURRENT
from claimstream.memory.evidence import edits
from claimstream.memory.people import watchlists
from claimstream.memory.people.desk import DISPUTED
from claimstream.memory.postgres.database import Connection, Database, fetch_all, fetch_one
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
    select cluster, min(dismissed_at) as first_dismissed_at, max(dismissed_at) as last_dismissed_at,
           max(taker) as taker,
           (array_agg(taker_name order by taker desc nulls last))[1] as taker_name
    from claims join triage on claim_id = id where cluster = any(%(clusters)s) group by cluster
), reviewed as (
    select cluster, max(verdicts.created_at) as reviewed_at
    from claims join reviews on reviews.claim_id = id
    join verdicts on (verdicts.claim_id, verdicts.revision) = (id, reviews.revision)
    where cluster = any(%(clusters)s) group by cluster
), placed as (
    select cluster, id, claims.created_at, label, is_alarm, is_mended, is_reviewed, disputes,
           repeated_by, handled.taker, handled.taker_name, triage.taker is not null as is_taken,
           coalesce(label = 'supported' and (verdict -> 'independent_sources')::int > 1, false)
               as is_confirmed,
           case when dismissal > greatest(disputed_at, repeated_at, turned_at, '-infinity')
                    then 'dismissed'
                when disputes > 0 or repeated_by is not null
                     or (verdict #>> '{{review,flagged}}')::boolean then 'flagged'
                -- A wording that is supported or corrected leaves nothing to do after a review.
                when is_reviewed or reviewed_at is not null and (label = 'supported' or is_mended)
                    then 'reviewed'
                else 'open' end as view
    from seen join claims using (cluster)
    left join handled using (cluster) left join reviewed using (cluster)
    left join triage on triage.claim_id = id
    left join verdicts on verdicts.claim_id = id and verdicts.revision = claims.revision
    cross join lateral (
        select verdict ->> 'review' is not null as is_reviewed, {_MENDED} as is_mended) state
    -- An outlet that did not have a claim when an editor found it wrong needs a request of its own.
    left join lateral (
        select source, min(seen_at) from sightings join checks on checks.id = check_id
        where sightings.claim_id = claims.id and source is not null and not checks.private
          and label in ('refuted', 'mixed') and is_reviewed
        group by source having min(seen_at) > reviewed_at and not bool_and(retired)
        order by 2 desc limit 1) repeated (repeated_by, repeated_at) on true,
    lateral (select coalesce(label in ('refuted', 'mixed') and not is_reviewed and not is_mended
                             and not verdict -> 'signals' ? 'doubtful', false)) alarm (is_alarm),
    -- A wording that comes after its fact was dismissed is dismissed with it.
    lateral (select coalesce(triage.dismissed_at, case when claims.created_at > first_dismissed_at
                                                       then last_dismissed_at end)
            ) dismissed (dismissal),
    -- A dismissed claim comes back when it is found wrong, reviewed or flagged afterwards.
    lateral (select max(created_at) from verdicts turn
             where dismissal is not null and turn.claim_id = claims.id
               and (turn.verdict ->> 'review' is not null or is_alarm
                    and turn.verdict #>> '{{change,previous}}' is distinct from turn.label)
            ) turned (turned_at),
    lateral (select count(*), max(created_at) from disputes
             where disputes.claim_id = id and not settled) open (disputes, disputed_at)
    where (not private or {DISPUTED}) and ({IS_CURRENT} or is_mended or {DISPUTED}))
insert into queue_rows (cluster, view, claim_id, claim_ids, label, is_alarm, is_confirmed, disputes,
                        wordings, sightings, sources, worth, last_seen_at, repeated_by,
                        taker, taker_name)
-- A row shows its gravest wording.
select distinct on (cluster, view) cluster, view, id, array_agg(id) over in_row, label, is_alarm,
       is_confirmed, sum(disputes) over in_row, wordings, sightings, sources, worth, last_seen_at,
       repeated_by,
       case when view != 'reviewed' or bool_or(is_taken) over in_row then taker end,
       case when view != 'reviewed' or bool_or(is_taken) over in_row then taker_name end
from placed join seen using (cluster) window in_row as (partition by cluster, view)
order by cluster, view, placed.disputes desc, is_alarm desc, repeated_by is null, is_reviewed desc,
         is_mended desc,
         array_position(array['refuted', 'mixed', 'supported', 'unverified'], label), created_at"""

_PAGE = f"""
with page as (
    select *, count(*) over () as total, row_number() over (
               order by view = 'flagged' desc, is_alarm desc, is_confirmed,
                        coalesce(worth, {USUAL_WORTH}) * (1 + ln(greatest(cardinality(sources), 1)))
                            desc,
                        last_seen_at desc, cluster, view) as place
    from queue_rows
    where (last_seen_at > now() - make_interval(days => %(days)s)
           or view in ('flagged', 'reviewed') or %(view)s = 'mine')
      and case coalesce(%(view)s, '') when '' then view in ('flagged', 'open')
                                      when 'waiting' then label is null and view = 'open'
                                      when 'mine' then taker = %(editor)s and view != 'dismissed'
                                      else view = %(view)s end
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

_IN_ITS_CLUSTER = "cluster = (select cluster from claims where id = %(claim)s)"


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


async def count_flagged(connection: Connection) -> int:
    query = "select count(*) from queue_rows where view = 'flagged'"
    return int((await fetch_one(connection, query))["count"])


async def take(connection: Connection, claim_id: str, editor: str, name: str) -> None:
    await _refuse_if_anothers(connection, claim_id, editor)
    await connection.execute(
        """insert into triage values (%s, %s, %s) on conflict (claim_id)
           do update set taker = excluded.taker, taker_name = excluded.taker_name""",
        [claim_id, editor, name],
    )


async def release(connection: Connection, claim_id: str) -> None:
    await _clear(connection, claim_id, "taker = null, taker_name = null")


async def dismiss(connection: Connection, claim_id: str, editor: str) -> None:
    """Dismiss the claims of this one's row. Whoever has taken it keeps it, should it come back."""
    await _refuse_if_anothers(connection, claim_id, editor)
    await connection.execute(
        f"""insert into triage (claim_id, dismissed_at)
            select id, now() from claims where id = %(claim)s or id in (
                select unnest(claim_ids) from queue_rows
                where {_IN_ITS_CLUSTER} and %(claim)s = any(claim_ids))
            order by id on conflict (claim_id) do update set dismissed_at = now()""",
        {"claim": claim_id},
    )


async def restore(connection: Connection, claim_id: str) -> None:
    await _clear(connection, claim_id, "dismissed_at = null")


async def handling(connection: Connection, claim_id: str) -> DictRow:
    """Return the `taker` and `taker_name` of the claim's row, both None if no editor has it."""
    rows = await fetch_all(
        connection,
        f"""select taker, taker_name from triage join claims on id = claim_id
            where {_IN_ITS_CLUSTER} and taker is not null order by taker desc limit 1""",
        {"claim": claim_id},
    )
    return rows[0] if rows else {"taker": None, "taker_name": None}


async def are_public(connection: Connection, claim_ids: Sequence[str]) -> bool:
    query = "select from claims where id = any(%s) and not private"
    return len(await fetch_all(connection, query, [list(claim_ids)])) == len(set(claim_ids))


async def _refuse_if_anothers(connection: Connection, claim_id: str, editor: str) -> None:
    await connection.execute("select pg_advisory_xact_lock(hashtext('claimstream triage'))")
    taken = await handling(connection, claim_id)
    if taken["taker"] not in (None, editor):
        raise Conflict(f"{taken['taker_name']} has already taken this claim")


async def _clear(connection: Connection, claim_id: str, fields: str) -> None:
    query = f"update triage set {fields} from claims where id = claim_id and {_IN_ITS_CLUSTER}"
    await connection.execute(query, {"claim": claim_id})
