"""Checks claims and articles again once a model that they had to do without has returned."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from claimstream.context import Context
from claimstream.errors import ModelDown, Outage
from claimstream.memory.checking import comparisons, revisits
from claimstream.models.service import Role
from claimstream.schemas.tasks import Task
from claimstream.streams.topology import Stage


async def recover(context: Context, stages: Sequence[Stage]) -> None:
    """Only the models of this process's stages are tried, so that it loads no others."""
    async with context.database.transaction() as connection:
        awaited = await revisits.awaited(connection) | await comparisons.awaited(connection)
    back = {role for role in roles_of(stages) if role in awaited and await loads(role, context)}
    styles = {name for name in awaited if "style model" in name}
    if styles and any(stage.name == "classify" for stage in stages):
        styles -= set((await context.models.style.judge("background", "A test.")).degraded)
    else:
        styles.clear()
    if back or styles:
        async with context.database.transaction() as connection:
            await revisits.queue_awaiting(connection, {*back, *styles})
            await comparisons.queue_awaiting(connection, back)


def roles_of(stages: Sequence[Stage]) -> list[Role]:
    return list(dict.fromkeys(role for stage in stages for role in stage.models))


async def loads(role: Role, context: Context) -> bool:
    with suppress(ModelDown):
        await context.models.load([role])
        return True
    return False


def retry_on_model_outage(stage: Stage) -> Stage:
    """In a service, work that cannot do without a model waits for it. A command fails instead."""

    async def handle(tasks: Sequence[Any], context: Context) -> list[Task]:
        try:
            return await stage.handle(tasks, context)
        except ModelDown as down:
            raise Outage(str(down)) from down

    return replace(stage, handle=handle)
