"""Seconds and memory for a whole article, beside a baseline. Nothing else should be running."""

import argparse
import re
import subprocess
import sys
import time
from pathlib import Path

import psutil

from benchmarks.harness import HOUR, check_article, installation, read_rows, report, write_rows
from claimstream.training.audits import Audit, plant

WARM_UP = {"text": "The first film, released in 1974, is 95 minutes long."}


def ours(articles: Path, audits: Path, save: Path | None) -> float:
    others = {row["id"]: row for row in read_rows(articles)}
    audited = [
        (row := others.pop(audit.id)) | {"text": plant(row["text"], audit)[0]}
        for audit in map(Audit.model_validate, read_rows(audits))
    ]
    with installation() as memory:
        memory.json("ingest", write_rows(memory.folder, "others", others.values()), patience=HOUR)
        server = memory.serve()
        check_article(server.client, WARM_UP)
        began = time.monotonic()
        reports = [
            {"id": row["id"], "report": check_article(server.client, row)} for row in audited
        ]
        seconds = (time.monotonic() - began) / len(audited)
        report(seconds=round(seconds, 2), peak_gb=round(_peak_bytes(server.pid) / 1e9, 2))
    if save:
        write_rows(save, "reports", reports)
    return seconds


def _peak_bytes(pid: int) -> int:
    """Only Linux keeps the peak. Elsewhere this is the size at the end."""
    if sys.platform != "linux":
        return int(psutil.Process(pid).memory_info().rss)
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return 1024 * int(kilobytes)


def baseline(program: Path, articles: Path, audits: Path) -> float:
    run = subprocess.run(
        [sys.executable, program, articles, audits], capture_output=True, text=True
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
    given = parser.parse_args()
    articles, audits = (
        given.data / f"news/basil/{name}.{given.split}.jsonl" for name in ("articles", "audits")
    )
    seconds = ours(articles, audits, given.save)
    if given.baseline:
        theirs = baseline(given.baseline, articles, audits)
        report(baseline_seconds=theirs, share_of_baseline=round(seconds / theirs, 2))


if __name__ == "__main__":
    main()
