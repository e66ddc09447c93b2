"""Whether a claim could be checked now, part by part."""

from pydantic import BaseModel

from claimstream.errors import Outage
from claimstream.memory import locks
from claimstream.processors.context import Context
from claimstream.streams import kafka
from claimstream.streams.topology import TOPOLOGY

OK = "ok"


class Health(BaseModel):
    ready: bool
    parts: dict[str, str]
    """Each is "ok", or says what is wrong."""


async def health(context: Context) -> Health:
    parts = {"database": OK}
    names = [stage.name for stage in TOPOLOGY]
    try:
        async with context.database.transaction() as connection:
            workers = await locks.workers(connection, names)
        parts |= {name: OK if workers[name] else "no worker has started yet" for name in names}
    except Outage as outage:
        parts["database"] = str(outage)
    if context.settings.kafka:
        try:
            await kafka.cluster_id(kafka.parse_servers(context.settings.kafka))
            parts["broker"] = OK
        except Outage as outage:
            parts["broker"] = str(outage)
    return Health(ready=all(state == OK for state in parts.values()), parts=parts)
