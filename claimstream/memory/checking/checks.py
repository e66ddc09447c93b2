"""Checks: requests to verify a claim or an article, from acceptance to their end."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from psycopg.types.json import Jsonb
from pydantic import JsonValue

from claimstream.concurrency import alongside
from claimstream.errors import BadInput
from claimstream.memory.postgres.database import Connection, Database, fetch_all, fetch_one
from claimstream.memory.work import events
from claimstream.memory.work.events import VISIBLE, Owner
from claimstream.schemas.checks import Article, Check, Notes, State
from claimstream.schemas.drafts import Given
from claimstream.schemas.fields import storable
from claimstream.schemas.tasks import ArticleTask, CheckTask, ClaimTask, CompareTask, Lane
from claimstream.schemas.verdicts import Coverage, Report, SentenceVerdict, ToneAlert

Origin = Literal["person", "feed", "topic"]


@dataclass(frozen=True)
class StoredCheck:
    id: str
    owner: Owner
    origin: Origin
    lane: Lane
    article: Article | None = None
    model: str | None = None
    state: State = "queued"
    tone: Sequence[ToneAlert] = ()
    notes: Notes = field(default_factory=Notes)
    document_id: str | None = None
    """The id of the article's document, if the article is also stored as evidence."""
    search: bool | None = None
    """Whether its owner asked for live search, if they said."""
    given: Given | None = None
    """The sources, if the article is a draft."""

    @property
    def abandoned(self) -> bool:
        return self.state in ("failed", "cancelled")


async def add(connection: Connection, check: StoredCheck) -> bool:
    """Store a check, and return whether it is new."""
    owner = check.owner
    article = check.article and Jsonb(check.article.model_dump(mode="json"))
    given = check.given and Jsonb(check.given.model_dump(mode="json"))
    added = await connection.execute(
        """insert into checks (id, owner, private, origin, lane, article, model, search, given)
           values (%(id)s, %(owner)s, %(private)s, %(origin)s, %(lane)s, %(article)s, %(model)s,
                   %(search)s, %(given)s)
           on conflict do nothing""",
        vars(check)
        | {"owner": owner.name, "private": owner.private, "article": article, "given": given},
    )
    return added.rowcount > 0


async def load(connection: Connection, check_id: str, *, lock: bool = False) -> StoredCheck:
    if lock:
        await connection.execute("select from checks where id = %s for no key update", [check_id])
    row = await fetch_one(connection, "select * from checks where id = %s", [check_id])
    return StoredCheck(
        **{name: row[name] for name in ("id", "origin", "lane", "model", "state", "document_id")},
        owner=Owner(row["owner"], row["private"]),
        article=row["article"] and Article(**row["article"]),
        tone=[ToneAlert(**alert) for alert in row["tone"]],
        notes=Notes(**row["notes"]),
        search=row["search"],
        given=row["given"] and Given(**row["given"]),
    )


async def open_draft(connection: Connection, check_id: str) -> StoredCheck | None:
    """Return the check if it is a draft's and has not ended."""
    query = """select from checks where id = %s and given is not null and finished_at is null
               for no key update"""
    found = await connection.execute(query, [check_id])
    return await load(connection, check_id) if found.rowcount else None


async def save_article(
    connection: Connection, check_id: str, article: Article, tone: Sequence[ToneAlert], notes: Notes
) -> None:
    parts = article.model_dump(mode="json"), list(map(dict, tone)), notes.model_dump(mode="json")
    await connection.execute(
        "update checks set article = %s, tone = %s, notes = %s where id = %s",
        [*map(Jsonb, parts), check_id],
    )


async def enter(connection: Connection, task: CheckTask | CompareTask, stage: str) -> bool:
    """Note that a check has reached a stage. Return False if the work is no longer wanted."""
    row = await fetch_one(
        connection,
        """with wanted as (
               select id from checks
               where id = %(check)s and finished_at is null and not exists (
                   select from sightings
                   where check_id = id and claim_id = %(claim)s and verdict is not null)
           ), entered as (
               update checks set state = 'running', stages = stages || %(stage)s::text
               where id in (table wanted) and finished_at is null and %(stage)s != all(stages)
               returning id)
           select exists (table wanted) as wanted, exists (table entered) as news""",
        {
            "check": task.check_id,
            "claim": task.claim_id if isinstance(task, ClaimTask) else None,
            "stage": stage,
        },
    )
    if row["news"] and task.check_id and task.lane == "interactive":
        progress = {"state": "running", "stage": stage}
        await events.append(connection, task.check_id, "check.progress", {**progress})
    return bool(row["wanted"])


async def show_preview(
    connection: Connection, check_id: str, sentences: Sequence[SentenceVerdict]
) -> None:
    shown: list[JsonValue] = [sentence.model_dump(mode="json") for sentence in sentences]
    query = "update checks set preview = %s where id = %s and finished_at is null"
    if (await connection.execute(query, [Jsonb(shown), check_id])).rowcount:
        progress: dict[str, JsonValue] = {"state": "running", "stage": "extract", "preview": shown}
        await events.append(connection, check_id, "check.progress", progress)


async def save_coverage(
    connection: Connection, check_id: str, coverage: Sequence[Coverage], looked_at: str | None
) -> None:
    """Keep what the headlines gave, and show it to whoever is waiting for the check."""
    found: list[JsonValue] = [one.model_dump(mode="json") for one in coverage]
    rows = await fetch_all(
        connection,
        "update checks set notes = notes || %s where id = %s returning finished_at",
        [Jsonb({"coverage": found, "looked_at": looked_at}), check_id],
    )
    if rows and rows[0]["finished_at"] is None:
        progress: dict[str, JsonValue] = {"state": "running", "stage": "extract", "coverage": found}
        await events.append(connection, check_id, "check.progress", progress)


async def finish(connection: Connection, check_id: str, report: Report | None = None) -> None:
    await connection.execute(
        """update checks set state = 'done', report = %s, finished_at = coalesce(finished_at, now())
           where id = %s""",
        [report and Jsonb(report.model_dump(mode="json")), check_id],
    )


async def finish_once(connection: Connection, check_id: str, report: Report) -> bool:
    """Finish a check unless it has ended or been erased, and return whether it was finished now."""
    query = "select from checks where id = %s and finished_at is null for no key update"
    if is_open := (await connection.execute(query, [check_id])).rowcount > 0:
        await finish(connection, check_id, report)
    return is_open


async def fail(connection: Connection, check_id: str, reason: str) -> bool:
    """Fail a check, and return whether it was unfinished until now."""
    reason = storable(reason)
    if failed := await _abandon(connection, check_id, "failed", reason):
        await events.append(connection, check_id, "check.failed", {"error": reason})
    return failed


async def cancel(connection: Connection, check_id: str) -> None:
    if await _abandon(connection, check_id, "cancelled", None):
        await events.append(
            connection, check_id, "check.progress", {"state": "cancelled", "stage": None}
        )


async def _abandon(connection: Connection, check_id: str, state: State, error: str | None) -> bool:
    changed = await connection.execute(
        """update checks set state = %s, error = %s, finished_at = now()
           where id = %s and finished_at is null""",
        [state, error, check_id],
    )
    return changed.rowcount > 0


async def get(connection: Connection, check_id: str, viewer: Owner) -> Check | None:
    rows = await fetch_all(
        connection,
        f"""select id as check_id, state, report, error,
                  array(select verdict from sightings
                        where check_id = id and verdict is not null order by start, claim_id)
                  as verdicts,
                  coalesce((select result -> 'sentences' from comparisons
                            where comparisons.id = checks.id and report is null
                              and not holds_claims), '[]') as sentences,
                  case when not exists (select from comparisons
                                        where comparisons.id = checks.id and not holds_claims)
                       then preview else '[]' end as preview,
                  coalesce(case when report is null then notes -> 'coverage' end, '[]') as coverage
           from checks where id = %(id)s and {VISIBLE}""",
        {"id": storable(check_id)} | viewer.params,
    )
    return Check(**rows[0]) if rows else None


async def owner_of(connection: Connection, check_id: str) -> Owner | None:
    query = "select owner as name, private from checks where id = %s"
    rows = await fetch_all(connection, query, [storable(check_id)])
    return Owner(**rows[0]) if rows else None


async def wait(
    database: Database,
    check_id: str,
    viewer: Owner,
    on_progress: Callable[[Check], None] | None = None,
) -> Check:
    """Return the check once it has finished. Raises BadInput if it is deleted or not visible.

    `on_progress` is called each time that the check is read, including the last.
    """
    async for _ in (
        database.notifications.ticks("events") if on_progress else _endings(database, check_id)
    ):
        async with database.autocommit() as connection:
            check = await get(connection, check_id, viewer)
        if check and on_progress:
            on_progress(check)
        if check is None or check.finished:
            break
    if check is None:
        raise BadInput("the check has been deleted")
    return check


def until_ended(database: Database, check: StoredCheck) -> AbstractAsyncContextManager[object]:
    """Stop the block with BadInput if the check is cancelled or erased meanwhile."""

    async def fail_on_ending() -> None:
        await wait(database, check.id, check.owner)
        raise BadInput("the check has ended")

    return alongside(fail_on_ending)


async def _endings(database: Database, check_id: str) -> AsyncIterator[None]:
    while True:
        await database.finishing.wait(check_id)
        yield


async def unanswered(connection: Connection, check_id: str) -> list[ClaimTask]:
    rows = await fetch_all(
        connection,
        """select check_id, lane, claim_id, text from sightings join checks on id = check_id
           where check_id = %s and verdict is null order by start, claim_id""",
        [check_id],
    )
    return [ClaimTask(**row) for row in rows]


async def attach(connection: Connection, check_id: str, document_id: str, *, quiet: bool) -> None:
    """Make a check the current one of a stored article.

    A `quiet` check's claims raise no watchlist alert until their verdict changes.
    """
    await connection.execute(
        "update checks set document_id = %s, quiet = %s where id = %s",
        [document_id, quiet, check_id],
    )


class Checked(NamedTuple):
    """How a stored article has been checked so far."""

    times: int
    latest_id: str | None
    latest_at: datetime | None


async def of_document(connection: Connection, document_id: str) -> Checked:
    row = await fetch_one(
        connection,
        """select count(*) as times, (array_agg(id order by created_at desc))[1] as latest_id,
                  max(created_at) as latest_at
           from checks where document_id = %s""",
        [document_id],
    )
    return Checked(**row)


async def defer_edit(connection: Connection, check_id: str, article: Article) -> None:
    """Save the newest edit of a check's article, to be checked when `edits_due` returns it."""
    edit = Jsonb(article.model_dump(mode="json"))
    await connection.execute("update checks set next_article = %s where id = %s", [edit, check_id])


async def edits_due(connection: Connection, checked_before: datetime) -> list[Article]:
    query = "select next_article from checks where next_article is not null and created_at < %s"
    rows = await fetch_all(connection, query, [checked_before])
    return [Article(**row["next_article"]) for row in rows]


async def retire(connection: Connection, document_id: str) -> None:
    """Retire the checks of an article that was edited or withdrawn, and cancel unfinished ones."""
    query = """update checks set retired = true, next_article = null
               where document_id = %s and (not retired or next_article is not null) returning id"""
    for row in await fetch_all(connection, query, [document_id]):
        await cancel(connection, row["id"])


async def reopen(connection: Connection, check_id: str) -> list[CheckTask | CompareTask]:
    """Make a failed check unfinished, and return the tasks that take it up again."""
    reopened = await connection.execute(
        """with reopened as (
               update checks set state = 'queued', stages = '{}', error = null, finished_at = null
               where id = %s and state = 'failed' and not retired returning id
           ), cleared as (
               update sightings set awaiting_llms = null from reopened where check_id = id)
           select from reopened""",
        [check_id],
    )
    return await unfinished(connection, check_id) if reopened.rowcount else []


async def unfinished(
    connection: Connection, check_id: str | None = None
) -> list[CheckTask | CompareTask]:
    """The tasks that take one unfinished check, or every one, up again."""
    rows = await fetch_all(
        connection,
        """select checks.id as check_id, lane, claim_id, text, holds_claims
           from checks left join comparisons using (id)
           left join sightings on check_id = checks.id and holds_claims is not true
                              and verdict is null
           where finished_at is null and waiting is not true
             and checks.id = coalesce(%s, checks.id)
           order by checks.created_at, start, claim_id""",
        [check_id],
    )
    tasks: list[CheckTask | CompareTask] = []
    for row in rows:
        if row["claim_id"]:
            tasks.append(ClaimTask(**row))
        elif row["holds_claims"]:
            tasks.append(CompareTask(**row))
        else:
            tasks.append(ArticleTask(**row))
    return tasks
