"""What the desk reads. It sees a private claim only once its owner has disputed it."""

from typing import Literal

from psycopg.rows import DictRow

from claimstream.memory.backlog import PRIORITY
from claimstream.memory.database import Connection, fetch_all
from claimstream.memory.events import VISIBLE, Owner
from claimstream.memory.search import IS_CURRENT
from claimstream.schemas.desk import Period, Sighted, Surroundings
from claimstream.schemas.fields import storable
from claimstream.schemas.verdicts import Evidence, Verdict

View = Literal["open", "flagged", "waiting", "reviewed"]

USUAL_WORTH = 0.5
"""For a claim that was only asked on its own, and so never rated."""
CONTEXT_CHARACTERS = 240
LISTED_SIGHTINGS = 200

_DISPUTED = "exists (select from disputes where disputes.claim_id = claims.id)"
_IS_CONFIRMED = """coalesce(
    verdict ->> 'verdict' = 'supported' and (verdict -> 'independent_sources')::int > 1, false)"""

_QUEUE = f"""
with seen as (
    select cluster, count(distinct (check_id, claim_id)) as sightings,
           count(distinct outlet) as outlets,
           coalesce(max(worth), {USUAL_WORTH}) as worth, max(worth) is null as asked,
           max(seen_at) as last_seen_at
    from claims join sightings on claim_id = claims.id join checks on checks.id = check_id,
         unnest(source || carried_by) outlet
    where (not claims.private or {_DISPUTED})
      and not retired and state not in ('failed', 'cancelled')
      and cluster in (
          select cluster from claims join sightings on claim_id = id
          where seen_at > now() - make_interval(days => %(days)s)
          union select cluster from claims join reviews on claim_id = id
          union select cluster from claims join disputes on claim_id = id where not settled)
    group by cluster
), shown as (
    -- Of a fact's wordings: one that is disputed, found wrong since the last review, or reviewed.
    select distinct on (cluster) seen.*, id as claim_id, text as claim, verdict,
           verdict -> 'review' ->> 'flagged' as flagged, is_alarm,
           (select count(*) from disputes where disputes.claim_id = id and not settled) as disputes
    from seen join claims using (cluster)
    left join verdicts on claim_id = id and verdicts.revision = claims.revision,
    lateral (select coalesce(
        verdict ->> 'verdict' in ('refuted', 'mixed') and verdict ->> 'review' is null
        and not exists (select from claims other join reviews on reviews.claim_id = other.id
                        join verdicts review on (review.claim_id, review.revision)
                                                = (reviews.claim_id, reviews.revision)
                        where other.cluster = seen.cluster
                          and review.created_at > verdicts.created_at), false)) _ (is_alarm)
    where (not private or {_DISPUTED}) and ({IS_CURRENT} or {_DISPUTED})
    order by cluster, disputes desc, is_alarm desc, flagged desc nulls last,
             array_position(array['refuted', 'mixed', 'supported', 'unverified'],
                            verdict ->> 'verdict'),
             claims.created_at
)
select * from shown, lateral (select disputes > 0 or flagged is not distinct from 'true') _ (urgent)
where case %(view)s when 'open' then urgent or flagged is null
                    when 'flagged' then urgent
                    when 'waiting' then verdict is null
                    else flagged is not null end
order by urgent desc, is_alarm desc, {_IS_CONFIRMED}, {PRIORITY} desc, last_seen_at desc
limit %(limit)s offset %(offset)s
"""


async def queue(
    connection: Connection, view: View, days: int, limit: int, offset: int
) -> list[DictRow]:
    params = {"view": view, "days": days, "limit": limit, "offset": offset}
    return await fetch_all(connection, _QUEUE, params)


async def is_visible(connection: Connection, claim_id: str, reader: Owner) -> bool:
    query = f"""select from claims
                where id = %(id)s and ({VISIBLE} or not %(is_reader)s and {_DISPUTED})"""
    return bool(await fetch_all(connection, query, {"id": storable(claim_id)} | reader.params))


async def revisions(connection: Connection, claim_id: str) -> list[Verdict]:
    query = "select verdict from verdicts where claim_id = %s order by revision desc"
    return [Verdict(**row["verdict"]) for row in await fetch_all(connection, query, [claim_id])]


async def recent(connection: Connection, reader: Owner, limit: int) -> list[Verdict]:
    """The newest revisions of any claim."""
    rows = await fetch_all(
        connection,
        f"""select verdict from verdicts join claims on id = claim_id
            where {VISIBLE} order by verdicts.created_at desc limit %(limit)s""",
        {"limit": limit} | reader.params,
    )
    return [Verdict(**row["verdict"]) for row in rows]


async def sightings(connection: Connection, claim_id: str, reader: Owner) -> list[Sighted]:
    """Of the claim in any of its wordings, the newest first."""
    rows = await fetch_all(
        connection,
        """select claim_id, sightings.text, speaker, source, seen_at, retired,
                  article ->> 'title' as title, article ->> 'url' as url,
                  article ->> 'published_at' as published_at
           from claims join sightings on claim_id = claims.id join checks on checks.id = check_id
           where cluster = (select cluster from claims where id = %s)
             and (not checks.private or checks.owner = %s)
           order by seen_at desc limit %s""",
        [claim_id, reader.name, LISTED_SIGHTINGS],
    )
    return [Sighted(**row) for row in rows]


async def surroundings(connection: Connection, evidence: Evidence) -> Surroundings:
    """Empty if the document no longer says it."""
    rows = await fetch_all(
        connection,
        """select right(left(text, at - 1), %(reach)s) as before,
                  substr(text, at + length(%(quote)s), %(reach)s) as after
           from documents, strpos(text, %(quote)s) at
           where id = %(id)s and at > 0 and state != 'withdrawn'""",
        {"id": evidence.document_id, "quote": evidence.quote, "reach": CONTEXT_CHARACTERS},
    )
    return Surroundings(**rows[0]) if rows else Surroundings(before="", after="")


async def activity(
    connection: Connection, unit: Literal["hour", "day"], count: int
) -> list[Period]:
    rows = await fetch_all(
        connection,
        """with periods as (
               select start, start + step as stop
               from cast('1 ' || %(unit)s as interval) step, date_trunc(%(unit)s, now()) latest,
                    generate_series(latest - (%(count)s - 1) * step, latest, step) start)
           select start,
                  (select count(*) from documents
                   where shelf = 'evidence' and retrieved_at >= start and retrieved_at < stop)
                      as articles,
                  (select coalesce(jsonb_object_agg(label, count), '{}') from (
                       select verdict ->> 'verdict' as label, count(*)
                       from verdicts join claims on id = claim_id
                       where not private and verdicts.created_at >= start
                         and verdicts.created_at < stop group by 1) counted) as verdicts,
                  (select max(waiting) from backlog_samples where at >= start and at < stop)
                      as backlog
           from periods order by start""",
        {"unit": unit, "count": count},
    )
    return [Period(**row) for row in rows]
