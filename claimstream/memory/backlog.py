"""Feeds' claims wait here until there is room, so that the most important can go first."""

from claimstream.memory import outbox
from claimstream.memory.database import Connection, fetch_all, fetch_one
from claimstream.schemas.desk import Backlog
from claimstream.schemas.tasks import ClaimTask

SAMPLE_SECONDS = 60
KEPT_DAYS = 30

PRIORITY = "worth * (1 + ln(greatest(outlets, 1)))"
"""Check-worthiness, weighted by how many sources have carried the claim."""


async def admit(connection: Connection, room: int) -> None:
    """Send on the best waiting claims, until `room` are under way."""
    if not await fetch_all(connection, "select from sightings where waiting limit 1"):
        return
    rows = await fetch_all(
        connection,
        f"""with open as (
                select check_id, claim_id, worth, waiting, seen_at, cluster
                from checks join sightings on check_id = checks.id
                join claims on claims.id = claim_id
                where finished_at is null and origin = 'feed' and verdict is null
                  and not exists (select from comparisons where id = check_id and holds_claims)
            ), spread as (
                select cluster, count(distinct source) as outlets
                from claims join sightings on claim_id = id
                where cluster in (select cluster from open where waiting) group by cluster
            ), chosen as (
                select check_id, claim_id from open join spread using (cluster) where waiting
                order by {PRIORITY} desc, seen_at desc
                limit greatest(0, %s - (select count(*) from open where not waiting)))
            update sightings set waiting = false from chosen
            where (sightings.check_id, sightings.claim_id) = (chosen.check_id, chosen.claim_id)
            returning sightings.check_id, sightings.claim_id, text, 'background' as lane""",
        [room],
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
    return Backlog(**row)


async def sample(connection: Connection) -> None:
    """Note the backlog's size for the desk's chart."""
    now = await measure(connection)
    await connection.execute(
        """insert into backlog_samples values (date_trunc('minute', now()), %s)
           on conflict do nothing""",
        [now.documents + now.articles + now.claims + now.revisits],
    )
    await connection.execute(
        "delete from backlog_samples where at < now() - make_interval(days => %s)", [KEPT_DAYS]
    )
