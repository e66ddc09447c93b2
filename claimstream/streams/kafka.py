"""The connection to Kafka: topic names, topic creation and sending."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager

from aiokafka import AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import KafkaError, TopicAlreadyExistsError, for_code

from claimstream.errors import BadInput, Outage, SetupError
from claimstream.memory.outbox import Message
from claimstream.schemas.topics import LATEST_VERDICTS, PUBLIC_TOPICS

PARTITIONS = 4
"""The most workers that can share one lane of a stage, until an operator adds partitions."""
MESSAGE_BYTES = 16_000_000
"""Above the largest report that the input limits allow."""
TIMEOUT_SECONDS = 10


def parse_servers(setting: str) -> list[str]:
    servers = [server.strip().removeprefix("kafka://") for server in setting.split(",")]
    for server in servers:
        host, _, port = server.rpartition(":")
        if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
            raise BadInput(f"a Kafka server should look like host:9092, not {server!r}")
    return servers


async def cluster_id(servers: list[str]) -> str:
    """Raises Outage if no broker answers."""
    async with _admin(servers) as admin:
        return str((await admin.describe_cluster())["cluster_id"])


class Kafka:
    def __init__(self, servers: list[str], installation: str, producer: AIOKafkaProducer) -> None:
        self.servers = servers
        self.prefix = f"claimstream.{installation}"
        self._producer = producer

    def name_of(self, topic: str) -> str:
        return topic if topic in PUBLIC_TOPICS else f"{self.prefix}.{topic}"

    async def create_topics(self, topics: Sequence[str]) -> None:
        """Create those that are missing, with the broker's own replication factor."""
        async with _admin(self.servers) as admin:
            missing = {self.name_of(topic) for topic in topics} - set(await admin.list_topics())
            if not missing:
                return
            response = await admin.create_topics([_new_topic(name) for name in missing])
        for name, code, *_ in response.topic_errors:
            if code not in (0, TopicAlreadyExistsError.errno):
                raise SetupError(f"cannot create the topic {name}: {for_code(code).__name__}")

    async def send(self, messages: Sequence[Message]) -> None:
        with _outages(self.servers):
            # The first await only buffers a message; its future tells whether the broker took it.
            async with asyncio.timeout(2 * TIMEOUT_SECONDS):
                acknowledgements = [
                    await self._producer.send(self.name_of(m.topic), m.payload, m.key.encode())
                    for m in messages
                ]
                await asyncio.gather(*acknowledgements)


@asynccontextmanager
async def connect(setting: str, installation: str) -> AsyncIterator[Kafka]:
    servers = parse_servers(setting)
    producer = AIOKafkaProducer(
        bootstrap_servers=servers,
        acks="all",
        max_request_size=MESSAGE_BYTES,
        request_timeout_ms=TIMEOUT_SECONDS * 1000,
    )
    try:
        with _outages(servers):
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await producer.start()
        yield Kafka(servers, installation, producer)
    finally:
        await producer.stop()


def _new_topic(name: str) -> NewTopic:
    configs = {"max.message.bytes": str(MESSAGE_BYTES)}
    if name == LATEST_VERDICTS:
        configs["cleanup.policy"] = "compact"
    topic = NewTopic(name, PARTITIONS, 1, topic_configs=configs)
    # Kafka reads -1 as its default, but aiokafka's constructor refuses it.
    topic.replication_factor = -1
    return topic


@asynccontextmanager
async def _admin(servers: list[str]) -> AsyncIterator[AIOKafkaAdminClient]:
    admin = AIOKafkaAdminClient(bootstrap_servers=servers)
    try:
        with _outages(servers):
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await admin.start()
                yield admin
    finally:
        await admin.close()


@contextmanager
def _outages(servers: list[str]) -> Iterator[None]:
    try:
        yield
    except (KafkaError, OSError) as error:
        cause = "no answer" if isinstance(error, TimeoutError) else type(error).__name__
        raise Outage(f"cannot reach the Kafka broker at {','.join(servers)}: {cause}") from error
