"""Prints the speed table, with the hardware. Nothing else should be running."""

import argparse
import os
import platform
import re
from pathlib import Path

from benchmarks.speed import latency, profile, scale, throughput
from benchmarks.speed.workload import Workload

PARTS = {
    "throughput": throughput.measure,
    "in-process": latency.in_process,
    "kafka": latency.on_kafka,
    "workers": throughput.of_workers,
    "search": scale.measure,
    "profile": profile.measure,
}


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    about = cpuinfo.read_text() if cpuinfo.exists() else ""
    name = re.search(r"model name\s*: (.+)", about)
    flags = [flag for flag in ("avx2", "avx512f", "avx512_vnni", "avx512_bf16") if flag in about]
    return f"{name[1] if name else platform.machine()}, {os.cpu_count()} cores ({', '.join(flags)})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--baseline", type=Path, help="a program, run as: CORPUS CLAIMS")
    parser.add_argument("--claims", type=int, default=40, help="for each figure")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=list(PARTS))
    given = parser.parse_args()
    workload = Workload(given.data.resolve(), given.claims, given.baseline)
    print(hardware(), "", "| Measure | Result |", "| --- | --- |", sep="\n")
    for part in given.only:
        for measure, result in PARTS[part](workload):
            print(f"| {measure} | {result} |", flush=True)


main()
