"""Prints every verdict on Kafka, using only aiokafka.

Usage: python consume_verdicts.py [HOST:PORT]
"""

import asyncio
import json
import sys
from contextlib import suppress

from aiokafka import AIOKafkaConsumer


async def main(servers: str) -> None:
    latest: dict[str, int] = {}
    async with AIOKafkaConsumer(
        "claimstream.verdicts", bootstrap_servers=servers, auto_offset_reset="earliest"
    ) as consumer:
        async for message in consumer:
            verdict = json.loads(message.value)
            # Delivery is at least once, so a revision may come again.
            if verdict["revision"] > latest.get(verdict["claim_id"], 0):
                latest[verdict["claim_id"]] = verdict["revision"]
                print(f"{verdict['verdict']:<10} {verdict['claim']!r}", flush=True)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        asyncio.run(main(sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:9092"))
