"""Feeds' claims wait here until there is room, and are given up if they wait too long.

What a person or a producer asked for is never shed.
"""

from datetime import UTC, datetime, timedelta

from claimstream.memory.postgres.database import Connection, Database, fetch_all, fetch_one
from claimstream.memory.work import metrics, outbox
from claimstream.schemas.desk import Backlog
from claimstream.schemas.tasks import ArticleTask, ClaimTask
from claimstream.settings import Settings

SAMPLE_SECONDS = 60
KEPT_DAYS = 30

PRIORITY = "worth * (1 + ln(greatest(outlets, 1)))"
"""Check-worthiness, weighted by how many sources have carried the claim."""

SHED_CLAIMS, SHED_ARTICLES = "shed claims", "shed articles"
"""The names of the counters of shed work. Their labels are ISO dates."""
SHED_DAYS_SHOWN = 7

_UNANSWERED = """checks join sightings on check_id = checks.id join claims on claims.id = claim_id
    where finished_at is null and origin = 'feed' and verdict is null
      and not exists (select from comparisons where id = check_id and holds_claims)"""

AT_ONCE = 5_000
REASON = "the feeds brought more than could be checked, and this was shed"

_OLD = "checks.created_at < now() - %(days)s * interval '1 day' and %(days)s > 0"

_CLAIMS_TO_SHED = f"""
    with waiting as (
        select check_id, claim_id, worth, seen_at, cluster, {_OLD} as is_old
        from sightings join checks on checks.id = check_id join claims on claims.id = claim_id
        where waiting and finished_at is null
    ), spread as (
        select cluster, count(distinct source) as outlets
        from claims join sightings on claim_id = id
        where cluster in (select cluster from waiting where not is_old) group by cluster
    ), ranked as (
        select check_id, claim_id, is_old,
               row_number() over (order by is_old, {PRIORITY} desc, seen_at desc) as place
        from waiting left join spread using (cluster))
    select check_id, claim_id from ranked
    where is_old or place > %(most)s and %(most)s > 0 order by check_id"""
_UNREAD_ARTICLES = f"""
    select id from checks
    where finished_at is null and origin = 'feed' and {_OLD}
      and not exists (select from sightings where check_id = id)"""


async def admit(connection: Connection, room: int) -> None:
    """Queue the waiting claims of highest priority, until `room` claims are under way."""
    counted = await fetch_one(
        connection,
        f"""select exists (select from sightings where waiting) as any_waits, count(*) as under_way
            from {_UNANSWERED} and not waiting""",
    )
    if not counted["any_waits"] or counted["under_way"] >= room:
        return
    rows = await fetch_all(
        connection,
        f"""with candidates as (
                select check_id, claim_id, worth, seen_at, cluster from {_UNANSWERED} and waiting
            ), spread as (
                select cluster, count(distinct source) as outlets
                from claims join sightings on claim_id = id
                where cluster in (select cluster from candidates) group by cluster
            ), chosen as (
                select check_id, claim_id from candidates join spread using (cluster)
                order by {PRIORITY} desc, seen_at desc limit %s)
            update sightings set waiting = false from chosen
            where (sightings.check_id, sightings.claim_id) = (chosen.check_id, chosen.claim_id)
            returning sightings.check_id, sightings.claim_id, text, 'background' as lane""",
        [room - counted["under_way"]],
    )
    await outbox.put(connection, [outbox.Message.of(ClaimTask(**row)) for row in rows])


async def measure(connection: Connection) -> Backlog:
    row = await fetch_one(
        connection,
        """select (select count(*) from documents where state = 'pending') as documents,
                  count(*) filter (where claim_id is null) as articles,
                  count(claim_id) filter (where verdict is null) as claims,
                  (select count(*) from revisits) as revisits,
                  min(created_at) as oldest
           from checks left join sightings on check_id = id where finished_at is null""",
    )
    return Backlog(
        **row,
        shed_claims=await shed_lately(connection, SHED_CLAIMS),
        shed_articles=await shed_lately(connection, SHED_ARTICLES),
    )


async def shed_lately(connection: Connection, counter: str) -> int:
    since = datetime.now(UTC).date() - timedelta(days=SHED_DAYS_SHOWN)
    query = "select coalesce(sum(value), 0) as shed from counters where name = %s and label > %s"
    return int((await fetch_one(connection, query, [counter, since.isoformat()]))["shed"])


async def sample(connection: Connection) -> None:
    """Note the backlog's size for the desk's chart."""
    size = await measure(connection)
    await connection.execute(
        """insert into backlog_samples values (date_trunc('minute', now()), %s)
           on conflict do nothing""",
        [size.documents + size.articles + size.claims + size.revisits],
    )
    await connection.execute(
        "delete from backlog_samples where at < now() - make_interval(days => %s)", [KEPT_DAYS]
    )


async def shed(database: Database, settings: Settings) -> None:
    """Drop the waiting claims that are too old or too many, and cancel old unread articles.

    The age limit is `backlog_days`, or `keep_check_days` if that is shorter. Zero means no limit.
    """
    days = min(filter(None, (settings.backlog_days, settings.keep_check_days)), default=0)
    bounds = {"days": float(days), "most": settings.backlog_claims}
    async with database.transaction() as connection:
        claims = await fetch_all(connection, _CLAIMS_TO_SHED, bounds)
        unread = [row["id"] for row in await fetch_all(connection, _UNREAD_ARTICLES, bounds)]
    for start in range(0, len(claims), AT_ONCE):
        part = claims[start : start + AT_ONCE]
        async with database.transaction() as connection:
            await _shed_claims(
                connection, [row["check_id"] for row in part], [row["claim_id"] for row in part]
            )
    for start in range(0, len(unread), AT_ONCE):
        async with database.transaction() as connection:
            await _cancel(connection, unread[start : start + AT_ONCE])


async def _shed_claims(connection: Connection, check_ids: list[str], claim_ids: list[str]) -> None:
    """Remove waiting claims from their checks, and end the checks that have nothing left to do.

    An article with some claims answered still gets its report, which lists the others as skipped.
    One with none is cancelled.
    """
    # Lock the checks, so that either this transaction or the one that answers a check's last claim
    # sees that nothing is left to wait for.
    query = "select from checks where id = any(%s) order by id for no key update"
    await connection.execute(query, [check_ids])
    noted = await fetch_all(
        connection,
        """with removed as (
               delete from sightings where waiting
                 and (check_id, claim_id) in (select * from unnest(%s::text[], %s::text[]))
               returning check_id, start, "end", %s::text as reason
           ), by_check as (
               select check_id, count(*), jsonb_agg(to_jsonb(removed) - 'check_id') as skipped
               from removed group by check_id)
           update checks
           set notes = jsonb_set(notes, '{skipped}', coalesce(notes -> 'skipped', '[]') || skipped)
           from by_check where id = check_id returning count""",
        [check_ids, claim_ids, REASON],
    )
    await _count(connection, SHED_CLAIMS, sum(row["count"] for row in noted))
    rows = await fetch_all(
        connection,
        """select id, exists (select from sightings where check_id = id) as has_answers
           from checks where id = any(%s) and finished_at is null
             and not exists (select from sightings where check_id = id and verdict is null)""",
        [check_ids],
    )
    answered = [
        ArticleTask(lane="background", check_id=row["id"]) for row in rows if row["has_answers"]
    ]
    await outbox.put(connection, map(outbox.Message.of, answered))
    await _cancel(connection, [row["id"] for row in rows if not row["has_answers"]])


async def _cancel(connection: Connection, check_ids: list[str]) -> None:
    cancelled = await connection.execute(
        """update checks set state = 'cancelled', error = %s, finished_at = now()
           where id = any(%s) and finished_at is null""",
        [f"not checked: {REASON}", check_ids],
    )
    await _count(connection, SHED_ARTICLES, cancelled.rowcount)


async def _count(connection: Connection, name: str, amount: int) -> None:
    if amount:
        await metrics.count(connection, {(name, datetime.now(UTC).date().isoformat()): amount})
