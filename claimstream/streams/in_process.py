"""The runner without a broker: a queue in memory for each internal topic.

The queues die with the process. The next leader refills them from the database.
"""

import asyncio
import uuid
from collections.abc import Sequence
from functools import partial

from claimstream.concurrency import together
from claimstream.context import Context
from claimstream.memory.work.outbox import Message
from claimstream.schemas.topics import PUBLIC_TOPICS
from claimstream.streams.delivery import Received, deliver
from claimstream.streams.topology import TOPICS, Stage


class InProcessRunner:
    def __init__(self, context: Context, stages: Sequence[Stage]) -> None:
        self._context = context
        self._stages = {
            topic: stage for stage in stages for topic in stage.topics if topic not in PUBLIC_TOPICS
        }
        self._queues = {topic: asyncio.Queue[Received]() for topic in self._stages}

    async def send(self, messages: Sequence[Message]) -> None:
        for message in messages:
            # Without a broker, no one can be listening to a public topic.
            if message.topic not in PUBLIC_TOPICS:
                received = Received(message.topic, uuid.uuid4().hex, message.payload)
                self._queues[message.topic].put_nowait(received)

    async def lags(self) -> dict[str, int]:
        return dict.fromkeys(TOPICS, 0) | {
            topic: queue.qsize() for topic, queue in self._queues.items()
        }

    async def run(self) -> None:
        consumers = [
            topic for topic, stage in self._stages.items() for _ in range(stage.concurrency(topic))
        ]
        await together(*(partial(self._consume, topic) for topic in consumers))

    async def _consume(self, topic: str) -> None:
        stage, queue = self._stages[topic], self._queues[topic]
        while True:
            batch = [await queue.get()]
            while len(batch) < stage.batch and not queue.empty():
                batch.append(queue.get_nowait())
            await self.send(await deliver(stage, batch, self._context))
