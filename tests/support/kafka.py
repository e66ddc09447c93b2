"""The real broker, and outside producers and consumers that know only aiokafka."""

import asyncio
import json
from contextlib import asynccontextmanager, suppress

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewPartitions

from claimstream.errors import Outage
from claimstream.streams.kafka import Cluster, cluster_id
from tests.support.site import free_port
from tests.support.waiting import PATIENCE, eventually, until


class Broker:
    def __init__(self, installation):
        self._installation = installation
        self._port = free_port()
        self.address = f"127.0.0.1:{self._port}"

    def start(self):
        self.process = self._installation.start("broker", "--port", self._port)
        until(self._accepts, "the broker")

    def _accepts(self):
        assert self.process.poll() is None, self.process.log.read_text()
        with suppress(Outage):
            return asyncio.run(cluster_id(Cluster([self.address])))

    async def delete_topics(self):
        async with admin_client(self.address) as admin:
            while ours := [t for t in await admin.list_topics() if t.startswith("claimstream")]:
                await admin.delete_topics(ours)


@asynccontextmanager
async def admin_client(address):
    admin = AIOKafkaAdminClient(bootstrap_servers=address)
    await admin.start()
    try:
        yield admin
    finally:
        await admin.close()


async def add_partition(address, topic):
    """Return the new partition's number, once the broker lists it."""

    async def count():
        (described,) = await admin.describe_topics([topic])
        return len(described["partitions"])

    async def is_listed():
        return await count() > before

    async with admin_client(address) as admin:
        before = await count()
        await admin.create_partitions({topic: NewPartitions(before + 1)})
        await eventually(is_listed)
    return before


async def produce(address, topic, *values, partition=None):
    async with AIOKafkaProducer(bootstrap_servers=address) as producer:
        for value in values:
            payload = json.dumps(value).encode() if isinstance(value, dict) else value
            await producer.send_and_wait(topic, payload, key=b"outside", partition=partition)


async def consume(address, topic, enough):
    """The topic's values from its start, read until `enough` is content with them."""
    values = []
    consumer = AIOKafkaConsumer(topic, bootstrap_servers=address, auto_offset_reset="earliest")
    async with consumer, asyncio.timeout(PATIENCE):
        while not enough(values):
            record = await consumer.getone()
            values.append(json.loads(record.value) | {"key": record.key.decode()})
    return values
