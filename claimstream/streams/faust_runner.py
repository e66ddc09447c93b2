"""The runner on Kafka: a Faust agent, in its own consumer group, for each lane of each stage.

Faust has no setting for that but its own exactly-once mode, so this overrides private methods of
the one version that is pinned.
"""

import asyncio
import logging
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, cast

import faust
import mode
from faust.auth import SASLCredentials
from faust.transport.drivers import aiokafka
from faust.types import TP

from claimstream.concurrency import each_limited, together
from claimstream.context import Context
from claimstream.errors import SetupError
from claimstream.schemas.topics import PUBLIC_TOPICS
from claimstream.streams.delivery import Received, deliver
from claimstream.streams.failures import retry_through_outages
from claimstream.streams.kafka import MESSAGE_BYTES, Cluster, Kafka, cluster_id
from claimstream.streams.topology import Stage

# A subclass would otherwise log as claimstream, and Faust's chatter would reach the terminal.
_FAUSTS_LOG = logging.getLogger("faust")

log = logging.getLogger(__name__)

STOP_SECONDS = 10

_SETTINGS: dict[str, Any] = {
    # Decoding inside Faust would skip a bad message or stall on it.
    "key_serializer": "raw",
    "value_serializer": "raw",
    # The default supervisor would restart an agent past the messages on which it failed.
    "agent_supervisor": mode.CrashingSupervisor,
    "consumer_auto_offset_reset": "earliest",
    "consumer_max_fetch_size": MESSAGE_BYTES,
    # A consumer reads only the partitions that it knew of when it joined, and a busy broker may not
    # yet list a new topic's. By default the consumer would not look again for five minutes.
    "consumer_metadata_max_age_ms": 10_000,
    # A consumer that exceeds this interval never rejoins, and backpressure suspends polling.
    "broker_max_poll_interval": 86_400,
    # How long a killed worker's partitions wait for its replacement.
    "broker_session_timeout": 10,
    "broker_heartbeat_interval": 1,
    "broker_commit_interval": 1,
    "broker_max_poll_records": 8,
    "stream_buffer_maxsize": 64,
    # Stopping need not drain the buffer: what is not acknowledged is delivered again.
    "stream_wait_empty": False,
    "stream_recovery_delay": 0,
    "table_standby_replicas": 0,
    "topic_allow_declare": False,
    "topic_disable_leader": True,
    "web_enabled": False,
}


class CommittedConsumer(aiokafka.Consumer):
    logger = _FAUSTS_LOG

    def _new_consumer_thread(self) -> aiokafka.AIOKafkaConsumerThread:
        return _CommittedThread(self, loop=self.loop, beacon=self.beacon)

    def _new_offset(self, tp: TP) -> int | None:
        """Return the offset after the last acknowledged. Our agents acknowledge in order.

        Faust would wait for each offset in turn, and may wait for ever for an aborted record's.
        """
        acknowledged = self._acked.pop(tp, [])
        self._acked_index.pop(tp, None)
        self._gap.pop(tp, None)
        return max(acknowledged) + 1 if acknowledged else None


class _CommittedThread(aiokafka.AIOKafkaConsumerThread):
    logger = _FAUSTS_LOG

    def _create_worker_consumer(self, transport: aiokafka.Transport) -> Any:
        consumer = super()._create_worker_consumer(transport)
        consumer._isolation_level = "read_committed"
        return consumer


class FaustRunner:
    def __init__(self, context: Context, stages: Sequence[Stage], kafka: Kafka) -> None:
        self._context = context
        self._stages = stages
        self._kafka = kafka

    async def run(self) -> None:
        # Faust insists on a folder, though there are no tables to keep in it.
        with tempfile.TemporaryDirectory(prefix="claimstream-faust-") as folder:
            lanes = [(stage, topic) for stage in self._stages for topic in stage.topics]
            await together(*(partial(self._keep_running, *lane, folder) for lane in lanes))

    async def _keep_running(self, stage: Stage, topic: str, folder: str) -> None:
        """Run one topic's agent. After a crash, start a new app from the committed offsets."""
        while True:
            app = self._app(stage, topic, folder)
            try:
                await app.start()
                await app.wait_until_stopped()
            except Exception as error:
                app.crash_reason = app.crash_reason or error
            finally:
                await _stop(app)
            if isinstance(app.crash_reason, SetupError):
                raise app.crash_reason
            log.warning("restarting the %s agent after %r", stage.name, app.crash_reason)
            await asyncio.sleep(1)
            await retry_through_outages(partial(cluster_id, self._kafka.cluster))

    def _app(self, stage: Stage, topic: str, folder: str) -> faust.App:
        app = faust.App(
            self._kafka.group_of(topic),
            broker=[f"kafka://{server}" for server in self._kafka.cluster.servers],
            broker_credentials=_credentials(self._kafka.cluster),
            datadir=folder,
            loop=asyncio.get_running_loop(),
            **_SETTINGS,
        )
        if topic in PUBLIC_TOPICS:  # Only outside producers may use transactions.
            cast(Any, app.transport).Consumer = CommittedConsumer

        async def agent(stream: Any) -> None:
            # A batch of one is handed over at once, so its timer need not tick often.
            within = 0.1 if stage.batch > 1 else 5
            acknowledgements = _OrderedAcknowledgements()

            async def handle(events: list[Any]) -> None:
                acknowledgements.begin(events)
                await self._handle(stage, topic, [event.message for event in events])
                for event in acknowledgements.finish(events):
                    await stream.ack(event)

            # Every other way to read a stream acknowledges even what raised.
            batches = stream.noack().noack_take(stage.batch, within=within)
            await each_limited(
                handle, (list(batch) async for batch in batches), stage.concurrency(topic)
            )

        app.agent(app.topic(self._kafka.name_of(topic)), name=stage.name)(agent)
        app.finalize()
        return app

    async def _handle(self, stage: Stage, topic: str, records: list[Any]) -> None:
        batch = [
            # The timestamp tells records apart after a topic is deleted and made again.
            Received(topic, f"{record.partition}:{record.offset}:{record.timestamp}", record.value)
            for record in records
            if record.value is not None
        ]
        results = await deliver(stage, batch, self._context)
        await retry_through_outages(partial(self._kafka.send, results))


class _OrderedAcknowledgements:
    """Releases each partition's acknowledgements in the order of its messages.

    If a later message were acknowledged first, Faust could commit past a task that is still
    running, and a crash would then lose that task.
    """

    def __init__(self) -> None:
        self._finished: defaultdict[int, dict[Any, bool]] = defaultdict(dict)

    def begin(self, events: Sequence[Any]) -> None:
        for event in events:
            self._finished[event.message.partition][event] = False

    def finish(self, events: Sequence[Any]) -> Iterator[Any]:
        """Mark the events as finished, and yield every event that may now be acknowledged."""
        for event in events:
            finished = self._finished[event.message.partition]
            finished[event] = True
            while finished and finished[oldest := next(iter(finished))]:
                del finished[oldest]
                yield oldest


def _credentials(cluster: Cluster) -> Any:
    if not cluster.username:
        return cluster.tls
    return SASLCredentials(
        username=cluster.username,
        password=cluster.password or "",
        mechanism=cluster.mechanism,
        ssl_context=cast(Any, cluster.tls),
    )


async def _stop(app: faust.App) -> None:
    stopping = asyncio.ensure_future(app.stop())
    await asyncio.wait([stopping], timeout=STOP_SECONDS)
    stopping.cancel()
