"""What both runners do with a batch: decode it, run the stage, retry, and dead-letter."""

import asyncio
import logging
import re
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from pydantic import ValidationError

from claimstream.context import Context
from claimstream.errors import QueryTooCostly, SetupError, first_line
from claimstream.identity import digest
from claimstream.memory.checking import checks, claims, comparisons, revisits
from claimstream.memory.evidence import documents, tombstones, unmatched
from claimstream.memory.postgres.database import Connection
from claimstream.memory.work import dead_letters
from claimstream.memory.work.outbox import Message
from claimstream.schemas.fields import describe, storable
from claimstream.schemas.tasks import (
    Arrival,
    CheckTask,
    ClaimTask,
    CompareTask,
    DocumentTask,
    EvidenceAdded,
    Task,
)
from claimstream.schemas.topics import PUBLIC_TOPICS, DeadLetter
from claimstream.streams import failures
from claimstream.streams.failures import retry_through_outages
from claimstream.streams.topology import Stage
from claimstream.telemetry import logs, traces

log = logging.getLogger(__name__)
progress = logging.getLogger(logs.STAGES)

RETRY_SECONDS = (0.0, 0.5, 2.0)
"""The pause before each attempt at a message on its own, after its batch has failed."""

_CHECK_ID = re.compile(rb'"check_id":"(\w+)"')


@dataclass(frozen=True)
class Received:
    topic: str
    position: str
    """Identifies the message within its topic, and stays the same if it is delivered again."""
    payload: bytes


async def deliver(stage: Stage, batch: Sequence[Received], context: Context) -> list[Message]:
    """Run a stage on a batch, and return the messages that it emits.

    The batch is finished only once those messages have been sent. A task that keeps failing goes to
    the dead letters. Only SetupError is raised, since every other message would fail in the same
    way.
    """
    if not batch:
        return []
    with context.meter.timing(batch[0].topic):
        return await _deliver(stage, batch, context)


async def _deliver(stage: Stage, batch: Sequence[Received], context: Context) -> list[Message]:
    tasks: dict[Received, Task] = {}
    for received in batch:
        try:
            tasks[received] = decode(stage, received)
        except ValidationError as error:
            await _dead_letter(stage, received, None, describe(error.errors()), context)
    async with failures.record_attempts(list(tasks.values()), context) as kills:
        unsuspected = {received: task for received, task in tasks.items() if task.work not in kills}
        results = await _run_together(stage, unsuspected, context)
        for received, task in tasks.items():
            if task.work in kills:
                results += await _run_suspect(stage, received, task, kills[task.work], context)
    return results


async def _run_suspect(
    stage: Stage, received: Received, task: Task, kills: int, context: Context
) -> list[Message]:
    if kills >= failures.MOST_KILLS:
        await _dead_letter(
            stage, received, task, f"its process died {kills} times on this work", context
        )
        return []
    async with failures.on_trial(task, context):
        return await _run_alone(stage, received, task, context)


async def _run_together(
    stage: Stage, tasks: dict[Received, Task], context: Context
) -> list[Message]:
    """Run the tasks as one batch. If the batch fails, run each task on its own."""
    try:
        return await _run(stage, list(tasks.values()), context)
    except SetupError:
        raise
    except Exception:
        log.debug("a batch failed in %s", stage.name, exc_info=True)
    return [sent for pair in tasks.items() for sent in await _run_alone(stage, *pair, context)]


def decode(stage: Stage, received: Received) -> Task:
    if received.topic not in PUBLIC_TOPICS:
        return stage.reads.model_validate_json(received.payload)
    message = PUBLIC_TOPICS[received.topic].model_validate_json(received.payload)
    return Arrival(lane="background", id=digest(received.topic, received.position), message=message)


async def _run(stage: Stage, tasks: list[Task], context: Context) -> list[Message]:
    async def attempt() -> list[Task]:
        wanted = [task for task in tasks if await _is_wanted(stage, task, context)]
        return await stage.handle(wanted, context) if wanted else []

    started = time.monotonic()
    with _log_fields(stage, tasks[0] if len(tasks) == 1 else None), traces.span(stage.name):
        results = await retry_through_outages(attempt, give_up_on=(QueryTooCostly,))
        progress.info("handled %d in %.3f s", len(tasks), time.monotonic() - started)
    return [Message.of(task) for task in results]


def _log_fields(stage: Stage, task: Task | None) -> AbstractContextManager[None]:
    ids = {name: getattr(task, name, None) for name in ("check_id", "claim_id")}
    return logs.about(stage=stage.name, **ids)


async def _is_wanted(stage: Stage, task: Task, context: Context) -> bool:
    """Return False if the task's check was cancelled, or its work is already finished."""
    if not isinstance(task, CheckTask):
        return True
    async with context.database.transaction() as connection:
        if isinstance(task, ClaimTask) and not task.check_id:
            return await revisits.is_queued(connection, task.claim_id)
        return await checks.enter(connection, task, stage.name)


async def _run_alone(
    stage: Stage, received: Received, task: Task, context: Context
) -> list[Message]:
    """Run one task with retries, and send it to the dead letters if every attempt fails."""
    for pause in RETRY_SECONDS:
        await asyncio.sleep(pause)
        try:
            return await _run(stage, [task], context)
        except SetupError:
            raise
        except Exception as error:
            log.debug("a task failed in %s", stage.name, exc_info=True)
            cause = f"{type(error).__name__}: {first_line(error)}"
    await _dead_letter(stage, received, task, cause, context)
    return []


async def _dead_letter(
    stage: Stage, received: Received, task: Task | None, cause: str, context: Context
) -> None:
    check_id = task.check_id if isinstance(task, CheckTask | CompareTask) else None
    shown = received.payload[: dead_letters.SHOWN_BYTES]
    if task is None and received.topic not in PUBLIC_TOPICS:
        # An internal message that cannot be decoded, such as one from before an upgrade, may hold a
        # user's private text. Show none of it, but find its check so that it can be failed.
        match = _CHECK_ID.search(received.payload)
        check_id, shown = match[1].decode() if match else None, b""
    letter = DeadLetter(
        id=digest(received.topic, received.position),
        stage=stage.name,
        topic=received.topic,
        check_id=check_id and storable(check_id),
        error=storable(cause[:500]),
        payload=shown.decode(errors="backslashreplace"),
        truncated=shown != received.payload,
        failed_at=datetime.now(UTC),
    )
    with _log_fields(stage, task):
        log.error("%s sent message %s to dead letters: %s", stage.name, letter.id, letter.error)
    await retry_through_outages(
        partial(_store_dead_letter, letter, received.payload, task, context)
    )


async def _is_erased(connection: Connection, check_id: str | None, claim_id: str | None) -> bool:
    """Whether a task's check, or else its claim, is gone. The task's words must then go too."""
    await tombstones.hold_off(connection)
    if check_id:
        return not await checks.owner_of(connection, check_id)
    return claim_id is not None and not await claims.find(connection, claim_id)


async def _store_dead_letter(
    letter: DeadLetter, payload: bytes, task: Task | None, context: Context
) -> None:
    async with context.database.transaction() as connection:
        claim_id = storable(task.claim_id) if isinstance(task, ClaimTask) else None
        if task and await _is_erased(connection, letter.check_id, claim_id):
            return
        if task and (cleaned := await tombstones.cleaned(connection, task)) != task:
            payload = cleaned.model_dump_json().encode()
            letter = letter.model_copy(update={"payload": "", "truncated": True})
        await dead_letters.add(connection, letter, payload, claim_id)
        if letter.check_id:
            await checks.fail(connection, letter.check_id, f"{letter.stage} failed: {letter.error}")
        elif isinstance(task, ClaimTask):
            await revisits.finish(connection, storable(task.claim_id))
        elif isinstance(task, EvidenceAdded):
            # Mark the passages as matched although matching failed: otherwise they count as
            # pending, and `verdicts` never returns. Replaying the dead letter matches them again.
            if task.document_id:
                await unmatched.finish(connection, storable(task.document_id))
            else:
                await unmatched.skip(connection)
        if letter.check_id and letter.stage == "compare":
            await comparisons.give_up(connection, letter.check_id)
        if isinstance(task, DocumentTask):
            await documents.fail(connection, storable(task.document_id))
