"""1,000 WebSocket clients: how soon all hear a verdict, and the server's memory as time passes."""

import asyncio
import json
import resource
import sys
import time
from datetime import datetime
from typing import Any

import psutil
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.harness import installation, percentile, report
from tests.support.site import SAMPLE

CLIENTS = 1000
SECONDS_APART = 3
REPLACED = 5
"""Clients that leave, and are replaced, after each claim."""


async def join(url: str) -> ClientConnection:
    socket = await connect(url, proxy=None, ping_interval=None)
    await socket.send(json.dumps({"type": "subscribe"}))
    await socket.recv()
    return socket


async def delay(socket: ClientConnection) -> float:
    """From the moment at which the next verdict was decided."""
    while (event := json.loads(await socket.recv()))["type"] != "verdict":
        pass
    return time.time() - datetime.fromisoformat(event["data"]["checked_at"]).timestamp()


def held(process: psutil.Process) -> dict[str, int]:
    """In megabytes. Pages of mapped files count as resident once read, but cannot be a leak."""
    memory = process.memory_info()
    mapped = getattr(memory, "shared", 0)  # Only Linux tells them apart.
    return {"own": round((memory.rss - mapped) / 1e6), "mapped": round(mapped / 1e6)}


async def soak(server: Any, minutes: float) -> None:
    process, delays, megabytes = psutil.Process(server.pid), [], {}
    sockets = [await join(server.stream_url) for _ in range(CLIENTS)]
    began, claims = time.monotonic(), 0
    while (elapsed := time.monotonic() - began) < 60 * minutes:
        body = {"claim": f"The Skerrin Bridge opened in {1000 + claims}."}
        await asyncio.to_thread(server.client.post, "/v1/checks", json=body)
        async with asyncio.timeout(60):
            delays += await asyncio.gather(*map(delay, sockets))
        for _ in range(REPLACED):
            await sockets.pop(0).close()
            sockets.append(await join(server.stream_url))
        claims += 1
        megabytes[int(elapsed // 60) + 1] = held(process)
        await asyncio.sleep(began + claims * SECONDS_APART - time.monotonic())
    await asyncio.gather(*(socket.close() for socket in sockets))
    shares = {f"p{share}": percentile(delays, share) for share in (50, 95, 100)}
    report(clients=CLIENTS, claims=claims, **shares, megabytes_by_minute=megabytes)


def main() -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 4 * CLIENTS), most))
    with installation() as memory:
        memory.json("ingest", SAMPLE / "almanac")
        asyncio.run(soak(memory.serve(), float(sys.argv[1]) if sys.argv[1:] else 20))


if __name__ == "__main__":
    main()
