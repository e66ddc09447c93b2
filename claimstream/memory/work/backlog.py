"""Feeds' claims wait here until there is room, so that the most important can go first."""

from datetime import UTC, datetime, timedelta

from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.memory.work import outbox
from claimstream.schemas.desk import Backlog
from claimstream.schemas.tasks import ClaimTask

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
