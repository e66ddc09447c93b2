"""Feeds a real server odd inputs, at one size and at ten times it, while asking for /health.

The server is killed if it passes the cap on memory, or one input the cap on time.
"""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import httpx
import psutil

from benchmarks.harness import installation, report
from claimstream.limits import MEGABYTE
from tests.support import odd_inputs
from tests.support.memory import FALSE
from tests.support.site import SAMPLE, serving
from tests.support.waiting import until

MOST_BYTES = 3_000 * MEGABYTE
MOST_SECONDS = 180


@contextmanager
def watched(server: Any, **about: object) -> Iterator[dict[str, object]]:
    waits, sizes, done = [0.0], [0], threading.Event()
    process, began = psutil.Process(server.pid), time.monotonic()

    def watch() -> None:
        with httpx.Client(base_url=server.client.base_url, timeout=60, trust_env=False) as client:
            while not done.wait(0.05):
                asked = time.monotonic()
                client.get("/health")
                waits.append(time.monotonic() - asked)
                with suppress(psutil.NoSuchProcess):
                    ours = [p for p in process.children() if "isolation" in str(p.cmdline())]
                    sizes.append(sum(p.memory_info().rss for p in [process, *ours]))
                if sizes[-1] > MOST_BYTES or time.monotonic() - began > MOST_SECONDS:
                    process.kill()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield about
    finally:
        seconds = round(time.monotonic() - began, 1)
        done.set()
        watcher.join()
    report(**about, seconds=seconds, health=round(max(waits), 2), mb=max(sizes) // MEGABYTE)


def checked(server: Any, **subject: str) -> str:
    reply = server.client.post(f"/v1/checks?wait={MOST_SECONDS}", json=subject)
    check = reply.json()
    if reply.is_success and check["report"]:
        return f"read {len(check['report']['text']):,} characters"
    return str(check.get("error") or check.get("detail"))[-80:]


def indexed(memory: Any, server: Any, site: Any, times: int) -> str:
    feed = json.dumps({"items": [{"id": times, "content_text": odd_inputs.short_lines(times)}]})
    server.client.post("/v1/feeds", json={"url": site.put(f"/{times}.json", feed)})
    query = """select count(*) from passages join documents on document_id = documents.id
               where state = 'indexed' and length(documents.text) = %s"""
    size = len(odd_inputs.short_lines(times))
    with memory.sql() as connection:
        count = until(
            lambda: connection.execute(query, [size]).fetchone()[0],
            "indexing",
        )
    return f"{count:,} passages"


def exported(server: Any) -> str:
    with server.client.stream("GET", "/v1/export/jsonl") as reply:
        return f"{sum(1 for _ in reply.iter_lines()):,} verdicts"


def main() -> None:
    with installation() as memory, serving() as site:
        memory.json("ingest", SAMPLE / "almanac")
        server = memory.serve()
        asked = server.client.post("/v1/checks?wait=200", json={"claim": FALSE}).json()
        checked(server, url=site.url("/gazette/open-day.html"))
        for times in (1, 10):
            inputs: dict[str, Callable[[], str]] = {
                make.__name__: partial(checked, server, url=site.put(f"/{n}", make(times)))
                for n, make in enumerate(
                    [odd_inputs.blank_lines, odd_inputs.open_comments, odd_inputs.open_tombstones]
                )
            }
            inputs |= {
                "open_fonts": partial(
                    checked, server, url=site.put("/fonts", odd_inputs.open_fonts(times))
                ),
                "one_sentence": partial(checked, server, text=odd_inputs.one_sentence(times)),
                "short_lines": partial(indexed, memory, server, site, times),
                "export": partial(exported, server),
            }
            for name, feed in inputs.items():
                if name == "export":
                    with memory.sql() as connection:
                        count = 10_000 if times == 1 else 90_000
                        odd_inputs.copy_verdict(connection, asked["verdicts"][0], count)
                        connection.execute("analyze")
                with watched(server, input=name, times=times) as figures:
                    figures["outcome"] = feed()


if __name__ == "__main__":
    main()
