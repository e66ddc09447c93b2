"""Five minutes of a debate, in a synthetic voice, through `listen` with checking.

It is heard twice: whole, for speed, and as a file that grows in real time, for the delays.
"""

import argparse
import json
import re
import subprocess
import threading
import time
import wave
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import psutil
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from benchmarks.harness import (
    HOUR,
    Row,
    gigabytes,
    installation,
    percentile,
    processes_of,
    read_rows,
    report,
)
from claimstream.text.sentences import sentences
from claimstream.text.turns import turns
from tests.support import media

SECONDS = 300
LEAD_CHARACTERS = 500
WRITTEN_SECONDS = 0.25
START_SECONDS = 15
"""Of silence before the live run, as someone would start it before a broadcast begins."""


class Said(NamedTuple):
    text: str
    start: float
    end: float


class Heard(NamedTuple):
    verdicts: list[tuple[float, Row]]
    seconds: float
    peak_gb: float


def speak(transcript: Row) -> tuple[Any, list[Said]]:
    """From just before the first sentence that journalists checked."""
    text, first = transcript["text"], transcript["checked"][0]["start"] - LEAD_CHARACTERS
    parts, spoken, at = [], [], 0.0
    for span, _ in turns(text, sentences(text)):
        if span.start >= first and at < SECONDS:
            parts.append(media.spoken(span.of(text), pause=0.4))
            spoken.append(Said(span.of(text), at, at + len(parts[-1]) / media.RATE - 0.4))
            at += len(parts[-1]) / media.RATE
    return np.concatenate(parts), spoken


def listen(memory: Any, path: Path) -> Heard:
    """The memory is that of the command with its workers, and of the database's own pages."""
    command = [*memory.program, "listen", path, "--json", "--idle", "2"]
    began, peak = time.monotonic(), 0.0
    process = psutil.Popen(command, env=memory.environment, stdout=subprocess.PIPE)

    def watch() -> None:
        nonlocal peak
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, gigabytes(processes_of(memory, process)))
            time.sleep(2)

    threading.Thread(target=watch, daemon=True).start()
    verdicts = [(time.monotonic(), json.loads(line)) for line in process.stdout]
    assert process.wait() == 0
    return Heard(verdicts, time.monotonic() - began, peak)


def write_in_real_time(path: Path, samples: Any, began: float) -> None:
    step = int(WRITTEN_SECONDS * media.RATE)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, media.RATE, 0, "NONE", ""))
        for start in range(0, len(samples), step):
            time.sleep(max(0, began + (start + step) / media.RATE - time.monotonic()))
            file.writeframes(samples[start : start + step].tobytes())


def source_of(verdict: Row, spoken: list[Said], offset: float) -> Said:
    """The sentence of the script that the claim is most like."""
    near = [line for line in spoken if abs(line.start + offset - verdict["at_seconds"]) < 20]
    return max(near, key=lambda one: fuzz.ratio(_plain(one.text), _plain(verdict["claim"])))


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="dev")
    given = parser.parse_args()
    data = given.data.resolve()
    samples, spoken = speak(read_rows(data / f"transcripts/{given.split}.jsonl")[0])
    with installation() as memory:
        memory.json("ingest", data / "news/basil/articles.dev.jsonl", patience=HOUR)
        rated = data / "matching/politifact-debates/factchecks.jsonl"
        memory.json("ingest", "--fact-checks", rated, patience=HOUR)

        live = memory.folder / "live.wav"
        silence = np.zeros(START_SECONDS * media.RATE, np.int16)
        began = time.monotonic()
        arguments = live, np.concatenate([silence, samples]), began
        threading.Thread(target=write_in_real_time, args=arguments).start()
        time.sleep(1)
        heard = listen(memory, live)
        delays = [
            at - began - START_SECONDS - source_of(verdict, spoken, START_SECONDS).end
            for at, verdict in heard.verdicts
        ]
        report(
            sentences=len(spoken),
            claims=len(delays),
            median_delay=round(median(delays), 2),
            p95_delay=percentile(delays, 95),
            peak_gb=heard.peak_gb,
        )
        with memory.sql() as connection:
            lines = connection.execute("select text from broadcast_lines order by number")
            ours = _plain(" ".join(text for (text,) in lines)).split()
            connection.execute("delete from checks; delete from claims")
        script = _plain(" ".join(line.text for line in spoken)).split()
        heard = listen(memory, live)
        report(
            word_error_rate=round(Levenshtein.distance(script, ours) / len(script), 3),
            audio_seconds=round(len(arguments[1]) / media.RATE),
            seconds_whole=round(heard.seconds),
            claims=len(heard.verdicts),
            peak_gb=heard.peak_gb,
        )


if __name__ == "__main__":
    main()
