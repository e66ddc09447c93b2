"""From the poll that brings a deciding article, to the revision at a WebSocket client."""

import json
import time
from statistics import median
from typing import Any

from websockets.sync.client import ClientConnection, connect

from benchmarks.harness import installation, report
from tests.support.feeds import item, json_feed
from tests.support.kafka import Broker
from tests.support.site import serving

TOWNS = [
    "Ashby",
    "Brackwell",
    "Corvane",
    "Dunmarrow",
    "Elsworth",
    "Farrowgate",
    "Glenhurst",
    "Holloway",
]
ARTICLE = """The {0} Bridge was opened to traffic in 1974, after six years of building.
{0} Council spent £4 million on repairs in 2019. {0} Ferries carried 80,000 passengers in 2020."""


def next_verdict(socket: ClientConnection, check_id: str) -> str:
    while True:
        event = json.loads(socket.recv(120))
        if (event["type"], event["check_id"]) == ("verdict", check_id):
            return str(event["data"]["verdict"])


def measure(runner: str, memory: Any) -> None:
    items: list[object] = []
    first_served: dict[int, float] = {}

    def feed(_: object) -> tuple[int, dict[str, str], bytes]:
        listed = list(items)
        first_served.setdefault(len(listed), time.monotonic())
        return 200, {}, json_feed(*listed).encode()

    server, seconds = memory.serve(), []
    with serving() as site, connect(server.stream_url, proxy=None) as socket:
        site.routes["/feed"] = feed
        memory.json("feeds", "add", site.url("/feed"), "--every", 1)
        socket.send(json.dumps({"type": "subscribe"}))
        socket.recv()
        for number, town in enumerate(TOWNS):
            # Half are true, and half are refuted.
            claim = f"The {town} Bridge opened in {(1974, 1991)[number % 2]}."
            check_id = server.client.post("/v1/checks", json={"claim": claim}).json()["check_id"]
            assert next_verdict(socket, check_id) == "unverified"
            items.append(item(town, content_text=ARTICLE.format(town)))
            assert next_verdict(socket, check_id) == ("supported", "refuted")[number % 2]
            seconds.append(time.monotonic() - first_served[len(items)])
    report(
        runner=runner,
        runs=len(seconds),
        median=round(median(seconds), 2),
        slowest=round(max(seconds), 2),
    )


def main() -> None:
    with installation() as memory:
        measure("in-process", memory)
    with installation() as owner:
        broker = Broker(owner)
        broker.start()
        with installation(KAFKA=broker.address) as memory:
            measure("kafka", memory)


if __name__ == "__main__":
    main()
