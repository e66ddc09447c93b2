"""`worker`: runs some of the stages on Kafka."""

import logging

from claimstream.errors import BadInput
from claimstream.settings import Settings
from claimstream.streams.outages import retry_through_outages
from claimstream.streams.pipeline import open_context, run_service
from claimstream.streams.topology import stages_named

log = logging.getLogger(__name__)


async def worker(settings: Settings, names: list[str]) -> None:
    stages = stages_named(names)
    if not settings.kafka:
        raise BadInput("a worker needs Kafka: pass --kafka or set CLAIMSTREAM_KAFKA")

    async def work() -> None:
        async with open_context(settings) as context:
            log.info("Running %s", ", ".join(stage.name for stage in stages))
            await run_service(context, stages)

    # Retry through outages, because a worker runs unattended and may start while the broker
    # is restarting.
    await retry_through_outages(work)
