"""Whether a claim could be checked now, part by part."""

from collections.abc import Sequence
from typing import Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from claimstream.context import Context
from claimstream.errors import Outage
from claimstream.gateway.dependencies import Service
from claimstream.memory.checking import revisits
from claimstream.memory.postgres import locks
from claimstream.memory.work import metrics
from claimstream.memory.work.metrics import Heartbeat
from claimstream.streams import kafka
from claimstream.streams.topology import TOPICS, TOPOLOGY

OK = "ok"

StageState = Literal["idle", "working", "stalled", "absent"]

router = APIRouter()


class Health(BaseModel):
    ready: bool
    parts: dict[str, str] = Field(description='Each is "ok", or says what is wrong.')
    stages: dict[str, StageState] = {}
    degraded: list[str] = Field(default=[], description="Models that claims are doing without.")


@router.get("/health", responses={503: {"model": Health}})
async def get_health(context: Service, response: Response) -> Health:
    found = await health(context)
    response.status_code = 200 if found.ready else 503
    return found


async def health(context: Context) -> Health:
    found = Health(ready=False, parts={"database": OK})
    limit = context.settings.stall_seconds
    try:
        await context.database.require_room()
        async with context.database.transaction() as connection:
            workers = await locks.workers(connection, [stage.name for stage in TOPOLOGY])
            heard = await metrics.of_topics(connection, list(TOPICS))
            found.degraded = sorted({*await revisits.awaited(connection), *context.models.down})
    except Outage as outage:
        found.parts["database"] = str(outage)
    else:
        faults = {"absent": "no worker has started yet", "stalled": f"stalled for over {limit:g} s"}
        for stage in TOPOLOGY:
            state = state_of(workers[stage.name], [heard[topic] for topic in stage.topics], limit)
            found.stages[stage.name], found.parts[stage.name] = state, faults.get(state, OK)
    if context.settings.kafka:
        try:
            await kafka.cluster_id(kafka.locate(context.settings))
            found.parts["broker"] = OK
        except Outage as outage:
            found.parts["broker"] = str(outage)
    found.ready = all(state == OK for state in found.parts.values())
    return found


def state_of(workers: int, lanes: Sequence[Heartbeat], limit: float) -> StageState:
    if not workers:
        return "absent"
    if any(_is_stalled(lane, limit) for lane in lanes):
        return "stalled"
    if any(lane.waiting or lane.busy_for is not None for lane in lanes):
        return "working"
    return "idle"


def _is_stalled(lane: Heartbeat, limit: float) -> bool:
    frozen = (lane.heard_ago or 0) > limit + metrics.BEAT_SECONDS
    if lane.busy_for is not None:
        return frozen or lane.busy_for > limit
    return frozen or (lane.waiting > 0 and min(lane.waiting_for, lane.done_ago or 0) > limit)
