"""Deletes what has been kept for long enough, a part at a time so that no lock is held long."""

from claimstream import limits
from claimstream.memory.evidence import passages
from claimstream.memory.people import erasure
from claimstream.memory.postgres.database import Connection, Database, fetch_all
from claimstream.memory.work import backlog
from claimstream.memory.work.events import ANONYMOUS
from claimstream.settings import Settings

AT_ONCE = 2_000
ANONYMOUS_DAYS = 7
HEADLINE_DAYS = 3

_OLD = "now() - %(days)s * interval '1 day'"

_EVENTS = f"""
    with gone as (
        delete from events where cursor <= (
            select max(cursor) from (
                select cursor, created_at from events order by cursor limit {AT_ONCE}) oldest
            where created_at < {_OLD})
        returning cursor)
    update event_log set pruned = greatest(pruned, (select max(cursor) from gone))
    where exists (select from gone)"""
_CHECKS = f"""
    delete from checks where id in (
        select id from checks where owner like %(owner)s
          -- A check that was shed is as old as its wait.
          and (finished_at < {_OLD} or state = 'cancelled' and created_at < {_OLD})
          -- An editor's verdict keeps the places where its claim was said.
          and not exists (select from sightings join reviews using (claim_id) where check_id = id)
          and not exists (select from sightings join disputes using (claim_id)
                          where check_id = id and not settled)
        limit {AT_ONCE} for update skip locked)"""
_CLAIMS = f"""
    delete from claims where id in (
        select id from claims where created_at < {_OLD} and owner like %(owner)s
          and not exists (select from sightings where claim_id = id)
          and not exists (select from reviews where claim_id = id)
          and not exists (select from disputes where claim_id = id and not settled)
        limit {AT_ONCE} for update skip locked)"""
# Stops watching claims that no one has made lately. A claim that an editor has reviewed is watched
# for ever, because the desk answers for its verdict.
_REST_OLD_CLAIMS = f"""
    update claims set resting = true where id in (
        select id from claims where not resting and created_at < {_OLD}
          and not exists (select from sightings where claim_id = id and seen_at >= {_OLD})
          and not exists (select from reviews where claim_id = id)
        limit {AT_ONCE} for no key update skip locked)"""
_BROADCASTS = f"delete from broadcasts where heard_at < {_OLD}"
_UNDELIVERED = (
    f"delete from dead_letters where failed_at < {_OLD}",
    """delete from deliveries
       where check_id is null and not exists (select from claims where claims.id = claim_id)""",
)
# A feed's newest entries are kept at any age: it may still list them, and they would look new.
_FEED_ENTRIES = f"""
    delete from feed_entries where (feed_id, fingerprint) in (
        select feed_id, fingerprint from (
            select *, row_number() over (partition by feed_id order by first_seen_at desc) as place
            from feed_entries) numbered
        where place > {limits.FEED_ENTRIES} and first_seen_at < {_OLD})"""
_EMPTY_STORIES = f"""
    delete from stories where updated_at < {_OLD} and merged_into is null
      and not exists (select from story_reports where story_id = stories.id)"""
_EXPIRED = (
    f"""delete from headlines where id in (
            select id from (select * from headlines order by id limit {AT_ONCE}) oldest
            where seen_at < now() - interval '{HEADLINE_DAYS} days')""",
    "delete from calls where until < now()",
    "delete from heartbeats where at < now() - interval '1 day'",
    "delete from ended_tokens where ended_at < now() - interval '8 days'",
    "delete from attempts where at < now() - interval '1 day'",
)


async def prune(database: Database, settings: Settings) -> None:
    async def run(days: float, *steps: str, owner: str = "%") -> None:
        """Repeat each statement until it changes no rows. Zero days means keep for ever."""
        if not days:
            return
        for step in steps:
            while True:
                async with database.transaction() as connection:
                    params = {"days": float(days), "owner": owner}
                    changed = (await connection.execute(step, params)).rowcount
                if not changed:
                    break

    await backlog.shed(database, settings)
    await run(ANONYMOUS_DAYS, *_EXPIRED, _CHECKS, _CLAIMS, owner=f"{ANONYMOUS}%")
    await run(settings.watch_days, _REST_OLD_CLAIMS)
    await run(settings.keep_event_days, _EVENTS)
    await run(settings.keep_check_days, _BROADCASTS, _CHECKS, _CLAIMS, *_UNDELIVERED)
    async with database.transaction() as connection:
        await erasure.sweep(connection)
    await run(settings.keep_article_days, _FEED_ENTRIES, _EMPTY_STORIES)
    while settings.keep_article_days:
        async with database.transaction() as connection:
            if not await _prune_articles(connection, settings.keep_article_days):
                return


async def _prune_articles(connection: Connection, days: float) -> bool:
    """Delete a batch of old articles, and return whether there were any.

    Only those that a feed or live search brought are deleted, and only if no check has read them.
    """
    await passages.lock(connection)
    rows = await fetch_all(
        connection,
        f"""select id from documents
            where retrieved_at < {_OLD} and shelf = 'evidence' and state in ('indexed', 'failed')
              and (found or id in (select document_id from aliases))
              and not exists (select from citations where document_id = id)
              and not exists (select from counterparts where document_id = id)
            limit {AT_ONCE} for update skip locked""",
        {"days": days},
    )
    if ids := [row["id"] for row in rows]:
        await passages.remove(connection, ids, await passages.advance(connection))
        await connection.execute("delete from aliases where document_id = any(%s)", [ids])
        await connection.execute("delete from documents where id = any(%s)", [ids])
    return bool(ids)
