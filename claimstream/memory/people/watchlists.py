"""Words, topics and edits that an editor follows, and the alerts that they raise."""

from claimstream.errors import BadInput
from claimstream.identity import digest, normalise
from claimstream.memory.checking.claim_search import CLAIM_WORDS
from claimstream.memory.evidence import edits
from claimstream.memory.evidence.search import Vector, as_sql
from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.memory.work.events import Owner
from claimstream.schemas.desk import Alert, Watchlist, WatchlistKind, WatchlistRequest
from claimstream.schemas.fields import storable
from claimstream.schemas.verdicts import Verdict

TOPIC_DISTANCE = 0.65
LISTED_ALERTS = 200

_IS_EDITED = f"""exists (select {edits.UNNOTED} and (
    {{query}} in ('', reworded.source) or {CLAIM_WORDS} @@ query_of({{query}})))"""
_UNREAD = "alerts.id > coalesce((select up_to from alerts_read where owner = %s), 0)"


async def add(connection: Connection, wanted: WatchlistRequest, vector: Vector | None) -> Watchlist:
    """Add a watchlist, or return the one that already matches the same claims."""
    query = wanted.query or ""
    alike = [one for one in await listed(connection) if one.kind == wanted.kind]
    key, *keys = await _keys(connection, wanted.kind, [query, *(one.query for one in alike)])
    if query and not key:
        raise BadInput(
            f"“{query}” has only words that are too common to watch: "
            "write an acronym in capitals, or put a phrase in quotation marks"
        )
    if key in keys:
        return alike[keys.index(key)]
    added = Watchlist(id=digest("watch", wanted.kind, key)[:12], kind=wanted.kind, query=query)
    await connection.execute(
        """insert into watchlists (id, kind, query, embedding) values (%s, %s, %s, %s::halfvec)
           on conflict do nothing""",
        [added.id, added.kind, query, vector and as_sql(vector)],
    )
    return added


async def _keys(connection: Connection, kind: WatchlistKind, queries: list[str]) -> list[str]:
    """Return what each query is matched as. For words, that tells WHO from who."""
    if kind == "topic":
        return list(map(normalise, queries))
    statement = """select query_of(query)::text as key
                   from unnest(%s::text[]) with ordinality _ (query, place) order by place"""
    return [row["key"] for row in await fetch_all(connection, statement, [queries])]


async def remove(connection: Connection, watchlist_id: str) -> bool:
    query = "delete from watchlists where id = %s"
    return (await connection.execute(query, [storable(watchlist_id)])).rowcount > 0


async def listed(connection: Connection) -> list[Watchlist]:
    rows = await fetch_all(
        connection, "select id, kind, query from watchlists order by added_at, id"
    )
    return [Watchlist(**row) for row in rows]


async def condition(connection: Connection, watchlist_id: str) -> str:
    """SQL that is true of the rows of `claims` that match. It takes the parameter `watchlist`."""
    rows = await fetch_all(connection, "select kind from watchlists where id = %s", [watchlist_id])
    if not rows:
        raise BadInput("there is no such watchlist")
    if rows[0]["kind"] == "edits":
        return _IS_EDITED.format(query="(select query from watchlists where id = %(watchlist)s)")
    if rows[0]["kind"] == "words":
        return f"{CLAIM_WORDS} @@ (select query_of(query) from watchlists where id = %(watchlist)s)"
    topic = "select embedding from watchlists where id = %(watchlist)s"
    return f"embedding <=> ({topic}) <= {TOPIC_DISTANCE}"


async def raise_alerts(connection: Connection, verdict: Verdict) -> list[Alert]:
    """Raise and return an alert for each watchlist that the verdict's claim matches.

    A watchlist alerts once for a claim, and again whenever its label changes. A claim that is only
    in quiet checks, those from a feed's first poll, alerts only when its label changes.
    """
    rows = await fetch_all(
        connection,
        f"""with raised as (
                insert into alerts (watchlist_id, claim_id, revision)
                select watchlists.id, claims.id, claims.revision from watchlists, claims
                where claims.id = %(claim)s
                  and case kind when 'words' then {CLAIM_WORDS} @@ query_of(query)
                      when 'edits' then {_IS_EDITED.format(query="query")}
                      else claims.embedding <=> watchlists.embedding <= {TOPIC_DISTANCE} end
                  and (%(has_turned)s or exists (
                      select from sightings join checks on checks.id = check_id
                      where claim_id = claims.id and not quiet))
                  and %(verdict)s is distinct from (
                      select label from alerts join verdicts using (claim_id, revision)
                      where watchlist_id = watchlists.id and claim_id = claims.id
                      order by alerts.id desc limit 1)
                returning id, watchlist_id, created_at)
            select raised.id, created_at, query as watchlist
            from raised join watchlists on watchlists.id = watchlist_id""",
        {
            "claim": verdict.claim_id,
            "verdict": verdict.verdict,
            "has_turned": bool(verdict.change and verdict.change.previous != verdict.verdict),
        },
    )
    made = await edits.unnoted(connection, verdict.claim_id) if rows else []
    return [Alert(**row, verdict=verdict, edits=made) for row in rows]


async def alerts(connection: Connection, editor: Owner) -> list[Alert]:
    rows = await fetch_all(
        connection,
        f"""select alerts.id, alerts.created_at, query as watchlist, verdict, {_UNREAD} as unread,
                   kind, claim_id
            from alerts join watchlists on watchlists.id = watchlist_id
            join verdicts using (claim_id, revision)
            order by alerts.id desc limit {LISTED_ALERTS}""",
        [editor.name],
    )
    edited = {row["claim_id"] for row in rows if row["kind"] == "edits"}
    made = {claim_id: await edits.unnoted(connection, claim_id) for claim_id in edited}
    return [Alert(**row, edits=made.get(row["claim_id"], [])) for row in rows]


async def unread(connection: Connection, editor: Owner) -> int:
    query = f"select count(*) from alerts where {_UNREAD}"
    return int((await fetch_one(connection, query, [editor.name]))["count"])


async def mark_read(connection: Connection, editor: Owner, up_to: int) -> None:
    await connection.execute(
        """insert into alerts_read as old
           values (%s, least(%s, (select coalesce(max(id), 0) from alerts)))
           on conflict (owner) do update set up_to = greatest(old.up_to, excluded.up_to)""",
        [editor.name, up_to],
    )
