"""What the desk reads. It sees a private claim only once its owner has disputed it."""

from typing import Literal

from psycopg.rows import DictRow

from claimstream.memory.checking.claim_search import IS_CURRENT
from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.memory.work.events import VISIBLE, Owner
from claimstream.schemas.desk import Period, Sighted, Surroundings
from claimstream.schemas.fields import storable
from claimstream.schemas.verdicts import Evidence, Verdict

CONTEXT_CHARACTERS = 240
LISTED_SIGHTINGS = 200
LISTED_WORDINGS = 100

DISPUTED = "exists (select from disputes where disputes.claim_id = claims.id)"
_UNREVIEWED = """select verdict from verdicts earlier
    where earlier.claim_id = claims.id and verdict ->> 'review' is null
    order by revision desc limit 1"""


async def is_visible(connection: Connection, claim_id: str, viewer: Owner) -> bool:
    query = f"""select from claims
                where id = %(id)s and ({VISIBLE} or not %(is_reader)s and {DISPUTED})"""
    return bool(await fetch_all(connection, query, {"id": storable(claim_id)} | viewer.params))


async def revisions(connection: Connection, claim_id: str) -> list[Verdict]:
    query = "select verdict from verdicts where claim_id = %s order by revision desc"
    return [Verdict(**row["verdict"]) for row in await fetch_all(connection, query, [claim_id])]


async def recent(
    connection: Connection, viewer: Owner, limit: int, *, current: bool = False
) -> list[Verdict]:
    """The newest revisions of any claim. With `current`, none that a later one has replaced."""
    is_current = f"verdicts.revision = claims.revision and {IS_CURRENT}" if current else "true"
    rows = await fetch_all(
        connection,
        f"""select verdict from verdicts join claims on id = claim_id
            where {VISIBLE} and {is_current}
            order by verdicts.created_at desc limit %(limit)s""",
        {"limit": limit} | viewer.params,
    )
    return [Verdict(**row["verdict"]) for row in rows]


async def sightings(connection: Connection, claim_id: str, viewer: Owner) -> list[Sighted]:
    """Return where the claim was said in any wording, newest first. An article counts once."""
    rows = await fetch_all(
        connection,
        """select claim_id, said.text, speaker, source, seen_at, retired, check_id,
                  start is not null as in_article, verdict ->> 'verdict' as verdict,
                  (select broadcast_id from broadcast_lines
                   where broadcast_lines.check_id = said.check_id limit 1) as broadcast_id,
                  coalesce(nullif(article ->> 'title', ''),
                           case when article ->> 'url' is null
                                then left(article ->> 'text', 60) || '…' end) as title,
                  article ->> 'url' as url, article ->> 'published_at' as published_at
           from (select distinct on (claim_id, place, speaker) sightings.*, retired, article
                 from claims join sightings on claim_id = claims.id
                 join checks on checks.id = check_id
                 where cluster = (select cluster from claims where id = %s)
                   and (not checks.private or checks.owner = %s)
                 order by claim_id, place, speaker, retired, seen_at desc) said
           order by seen_at desc limit %s""",
        [claim_id, viewer.name, LISTED_SIGHTINGS],
    )
    return [Sighted(**row) for row in rows]


async def wordings_in_row(connection: Connection, claim_id: str, viewer: Owner) -> list[DictRow]:
    """The claim's other wordings, each with its latest verdict and its last one by the models."""
    return await fetch_all(
        connection,
        f"""select id, text, verdict, ({_UNREVIEWED}) as unreviewed from claims
            left join verdicts on claim_id = id and verdicts.revision = claims.revision
            where cluster = (select cluster from claims where id = %(id)s) and id != %(id)s
              and ({VISIBLE} or not %(is_reader)s and {DISPUTED}) and {IS_CURRENT}
            order by claims.created_at limit {LISTED_WORDINGS}""",
        {"id": claim_id} | viewer.params,
    )


async def last_unreviewed(connection: Connection, claim_id: str) -> Verdict | None:
    query = f"select ({_UNREVIEWED}) as verdict from claims where id = %s"
    stored = (await fetch_one(connection, query, [claim_id]))["verdict"]
    return Verdict(**stored) if stored else None


async def story_of(connection: Connection, claim_id: str) -> str | None:
    query = """select story_id from sightings join comparisons on id = check_id
               where claim_id = %s and story_id is not null limit 1"""
    return next((row["story_id"] for row in await fetch_all(connection, query, [claim_id])), None)


async def counts(connection: Connection) -> DictRow:
    return await fetch_one(
        connection,
        """select count(*) filter (where shelf != 'fact_checks' and state = 'indexed')
                      as documents,
                  count(*) filter (where shelf = 'fact_checks' and state = 'indexed')
                      as fact_checks,
                  count(*) filter (where state = 'pending') as indexing,
                  (select count(*) from feeds where kind = 'articles') as feeds,
                  exists (select from feeds where kind = 'headlines') as follows_headlines,
                  exists (select from feeds where kind = 'fact_checks') as follows_fact_checks,
                  (select count(*) from webhooks where is_chat) as alert_channels
           from documents""",
    )


async def surroundings(connection: Connection, evidence: Evidence) -> Surroundings:
    """Return the text around a quote, which is empty if the document no longer contains it."""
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
    connection: Connection, unit: Literal["hour", "day"], count: int, viewer: Owner
) -> list[Period]:
    """Count by hours or by days in UTC. The claims are those that the viewer's exports list."""
    await connection.execute("set local time zone 'UTC'")
    rows = await fetch_all(
        connection,
        f"""with periods as (
                select start, start + step as stop
                from cast('1 ' || %(unit)s as interval) step, date_trunc(%(unit)s, now()) latest,
                     generate_series(latest - (%(count)s - 1) * step, latest, step) start
            ), counted as materialized (
                select date_trunc(%(unit)s, claims.created_at) as start, label, count(*)
                from claims join verdicts on claim_id = id and verdicts.revision = claims.revision
                where {VISIBLE} and {IS_CURRENT}
                  and claims.created_at >= (select min(start) from periods)
                group by 1, 2
            ), articles as materialized (
                select date_trunc(%(unit)s, min(created_at)) as start from checks
                where article is not null and state = 'done' and not private
                  and created_at >= (select min(start) from periods)
                  and not exists (select from broadcast_lines where check_id = id)
                group by coalesce(document_id, article ->> 'url', md5(article ->> 'text')))
            select start,
                   (select count(*) from articles where articles.start = periods.start) as articles,
                   (select coalesce(jsonb_object_agg(label, count), '{{}}') from counted
                    where counted.start = periods.start) as verdicts,
                   (select max(waiting) from backlog_samples where at >= start and at < stop)
                       as backlog
            from periods order by start""",
        {"unit": unit, "count": count} | viewer.params,
    )
    return [Period(**row) for row in rows]
