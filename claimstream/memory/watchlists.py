"""Words and topics that an editor follows, and the alerts that they raise."""

from claimstream.identity import digest, normalise
from claimstream.memory.database import Connection, fetch_all, fetch_one
from claimstream.memory.search import Vector, as_sql
from claimstream.schemas.desk import Alert, Watchlist, WatchlistRequest
from claimstream.schemas.fields import storable
from claimstream.schemas.verdicts import Verdict

TOPIC_DISTANCE = 0.65
LISTED_ALERTS = 200


async def add(connection: Connection, wanted: WatchlistRequest, vector: Vector | None) -> Watchlist:
    row = await fetch_one(
        connection,
        """insert into watchlists (id, kind, query, embedding) values (%s, %s, %s, %s::halfvec)
           on conflict (id) do update set query = excluded.query returning id, kind, query""",
        [
            digest("watchlist", wanted.kind, normalise(wanted.query))[:12],
            wanted.kind,
            wanted.query,
            vector and as_sql(vector),
        ],
    )
    return Watchlist(**row)


async def remove(connection: Connection, watchlist_id: str) -> bool:
    query = "delete from watchlists where id = %s"
    return (await connection.execute(query, [storable(watchlist_id)])).rowcount > 0


async def listed(connection: Connection) -> list[Watchlist]:
    rows = await fetch_all(connection, "select id, kind, query from watchlists order by added_at")
    return [Watchlist(**row) for row in rows]


async def raise_alerts(connection: Connection, verdict: Verdict) -> list[Alert]:
    """Once for a claim, and again whenever its verdict turns. A feed's backlog raises none."""
    rows = await fetch_all(
        connection,
        """with raised as (
               insert into alerts (watchlist_id, claim_id, revision)
               select watchlists.id, claims.id, claims.revision
               -- To the English configuration, WHO and IT are words too common to count.
               from watchlists, claims, cast(
                   case when query ~ '\\m[A-Z]{2,}\\M' then 'simple' else 'english' end as regconfig
               ) config
               where claims.id = %(claim)s
                 and case kind
                     when 'words'
                     then to_tsvector(config, concat_ws(' ', text, reading))
                          @@ websearch_to_tsquery(config, query)
                     else claims.embedding <=> watchlists.embedding <= %(within)s end
                 and exists (select from sightings join checks on checks.id = check_id
                             where claim_id = claims.id and not quiet)
                 and %(verdict)s is distinct from (
                     select verdict ->> 'verdict'
                     from alerts join verdicts using (claim_id, revision)
                     where watchlist_id = watchlists.id and claim_id = claims.id
                     order by alerts.id desc limit 1)
               returning id, watchlist_id, created_at)
           select raised.id, created_at, query as watchlist
           from raised join watchlists on watchlists.id = watchlist_id""",
        {"claim": verdict.claim_id, "verdict": verdict.verdict, "within": TOPIC_DISTANCE},
    )
    return [Alert(**row, verdict=verdict) for row in rows]


async def alerts(connection: Connection) -> list[Alert]:
    rows = await fetch_all(
        connection,
        """select alerts.id, alerts.created_at, query as watchlist, verdict
           from alerts join watchlists on watchlists.id = watchlist_id
           join verdicts using (claim_id, revision)
           order by alerts.id desc limit %s""",
        [LISTED_ALERTS],
    )
    return [Alert(**row) for row in rows]
