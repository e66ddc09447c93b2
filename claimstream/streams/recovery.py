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
    """Queue again the claims and comparisons that lacked a model which now loads.

    Only the models of this process's stages are tried, so that the process loads no others.
    """
    async with context.database.transaction() as connection:
        awaited = await revisits.awaited(connection) | await comparisons.awaited(connection)
    recovered_roles = {
        role for role in roles_of(stages) if role in awaited and await loads(role, context)
    }
    style_models = {name for name in awaited if "style model" in name}
    if style_models and any(stage.name == "classify" for stage in stages):
        style_models -= set((await context.models.style.judge("background", "A test.")).degraded)
    else:
        style_models.clear()
    if recovered_roles or style_models:
        async with context.database.transaction() as connection:
            await revisits.queue_awaiting(connection, {*recovered_roles, *style_models})
            await comparisons.queue_awaiting(connection, recovered_roles)


def roles_of(stages: Sequence[Stage]) -> list[Role]:
    return list(dict.fromkeys(role for stage in stages for role in stage.models))


async def loads(role: Role, context: Context) -> bool:
    """Try to load the role's model, and return whether it loaded."""
    with suppress(ModelDown):
        await context.models.load([role])
        return True
    return False


def retry_on_model_outage(stage: Stage) -> Stage:
    """Wrap a stage so that its work waits for a model that is down, instead of failing.

    Services wrap their stages in this. Commands do not, so that they fail instead of hanging.
    """

    async def handle(tasks: Sequence[Any], context: Context) -> list[Task]:
        try:
            return await stage.handle(tasks, context)
        except ModelDown as down:
            raise Outage(str(down)) from down

    return replace(stage, handle=handle)
