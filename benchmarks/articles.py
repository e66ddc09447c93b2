"""Seconds and memory for a whole article, beside a baseline. Nothing else should be running."""

import argparse
import json
import re
import subprocess
import sys
import time
from operator import truediv
from pathlib import Path
from statistics import fmean, median
from typing import Any

import psutil
from websockets.sync.client import connect

from benchmarks.harness import HOUR, Row, check_article, installation, read_rows, report, write_rows
from claimstream.training.audits import Audit, plant

WARM_UP = {"text": "The first film, released in 1974, is 95 minutes long."}


def ours(articles: Path, audits: Path, save: Path | None, limit: int | None) -> float:
    others = {row["id"]: row for row in read_rows(articles)}
    audited = [
        (row := others.pop(audit.id)) | {"text": plant(row["text"], audit)[0]}
        for audit in map(Audit.model_validate, read_rows(audits))
    ][:limit]
    with installation() as memory:
        memory.json("ingest", write_rows(memory.folder, "others", others.values()), patience=HOUR)
        server = memory.serve()
        check_article(server.client, WARM_UP)
        firsts, wholes, reports = zip(*(_timed(server, row) for row in audited), strict=True)
        seconds = fmean(wholes)
        report(
            seconds=round(seconds, 2),
            first_result_seconds=round(fmean(firsts), 2),
            median_share_to_first=round(median(map(truediv, firsts, wholes)), 2),
            peak_gb=round(_peak_bytes(server.pid) / 1e9, 2),
        )
    if save:
        write_rows(save, "reports", reports)
    return seconds


def _timed(server: Any, article: Row) -> tuple[float, float, Row]:
    """The seconds to the first event with a judged sentence or a verdict, and to the report."""
    body = {key: article[key] for key in ("url", "title", "published_at", "text")}
    with connect(server.stream_url, proxy=None, max_size=None) as socket:
        socket.send(json.dumps({"type": "subscribe"}))
        socket.recv()
        began, results = time.monotonic(), []
        check_id = server.client.post("/v1/checks", json=body).json()["check_id"]
        while True:
            event = json.loads(socket.recv(HOUR))
            has_result = event["type"] != "check.progress" or {"preview", "sentences"} & {
                *event["data"]
            }
            if event["check_id"] == check_id and has_result:
                assert event["type"] != "check.failed", event
                results.append(time.monotonic() - began)
                if event["type"] == "report":
                    return results[0], results[-1], {"id": article["id"], "report": event["data"]}


def _peak_bytes(pid: int) -> int:
    """Only Linux keeps the peak. Elsewhere this is the size at the end."""
    if sys.platform != "linux":
        return int(psutil.Process(pid).memory_info().rss)
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return 1024 * int(kilobytes)


def baseline(program: Path, articles: Path, audits: Path, limit: int | None) -> float:
    limited = ["--limit", str(limit)] if limit else []
    run = subprocess.run(
        [sys.executable, program, articles, audits, *limited], capture_output=True, text=True
    )
    seconds = re.search(r"([\d.]+) s an article", run.stderr)
    assert seconds, run.stderr
    return float(seconds[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--baseline", type=Path, help="a program, run as: ARTICLES AUDITS")
    parser.add_argument("--save", type=Path, help="a folder for reports.jsonl")
    parser.add_argument("--split", default="dev")
    parser.add_argument("--limit", type=int)
    given = parser.parse_args()
    articles, audits = (
        given.data / f"news/basil/{name}.{given.split}.jsonl" for name in ("articles", "audits")
    )
    seconds = ours(articles, audits, given.save, given.limit)
    if given.baseline:
        theirs = baseline(given.baseline, articles, audits, given.limit)
        report(baseline_seconds=theirs, share_of_baseline=round(seconds / theirs, 2))


if __name__ == "__main__":
    main()
