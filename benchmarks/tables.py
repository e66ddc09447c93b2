"""Claims on statistical tables: how many are settled rightly, and how long one takes.

Takes a data folder, and optionally a split.
"""

import itertools
import random
import sys
import time
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.harness import HOUR, Row, installation, read_rows, report, write_rows

DECIDED = ("supported", "refuted")
TIMED = 30
FILLER_MEASURES, FILLER_PLACES = 250, 40
TEXT_DOCUMENTS = 300

_SUBJECTS = "exports imports output prices employment wages investment emissions sales debt"
_SECTORS = """steel wheat timber cement fishing tourism shipping banking textiles mining dairy coal
    software aviation retail housing railways chemicals furniture paper glass wine cars oil gas"""


def figures(claims: list[Row], verdicts: list[Row]) -> Row:
    pairs = list(zip(claims, verdicts, strict=True))
    decided = [(c["label"], v["verdict"]) for c, v in pairs if v["verdict"] in DECIDED]
    right = [c["label"].replace("insufficient", "unverified") == v["verdict"] for c, v in pairs]
    true = [v["verdict"] for c, v in pairs if c["label"] == "supported"]
    return {
        "claims": len(claims),
        "accuracy": round(fmean(right), 3),
        "decided_share": round(len(decided) / len(claims), 3),
        "decided_precision": round(fmean(label == verdict for label, verdict in decided), 3),
        "false_refutations": round(true.count("refuted") / len(true), 3),
    }


def seconds_a_claim(client: Any, claims: list[Row]) -> float:
    """After one that warms the models."""
    times = []
    for claim in claims[: 1 + TIMED]:
        started = time.monotonic()
        body = {name: claim[name] for name in ("claim", "claim_date") if name in claim}
        client.post("/v1/checks?wait=600", json=body, timeout=HOUR).raise_for_status()
        times.append(time.monotonic() - started)
    return round(fmean(times[1:]), 3)


def filler(data: Path) -> str:
    """10,000 series, for real countries and on subjects that overlap with the claims'."""
    lines = (data / "statistics/tables/owid-co2-per-capita.csv").read_text().splitlines()[1:]
    countries = list(dict.fromkeys(line.split(",")[0] for line in lines))[::5][:FILLER_PLACES]
    names = itertools.product(_SECTORS.split(), _SUBJECTS.split())
    chance, years = random.Random(0), range(1990, 2025)
    rows = [["Country", "Indicator", *map(str, years)]] + [
        [country, " ".join(name), *(str(chance.randrange(3_000, 90_000)) for _ in years)]
        for name in itertools.islice(names, FILLER_MEASURES)
        for country in countries
    ]
    return "\n".join(map(",".join, rows))


def main(data: Path, split: str = "dev") -> None:
    folder = data / "statistics"
    claims = read_rows(folder / f"{split}.jsonl")
    with installation() as memory:
        client = memory.serve().client
        for table in read_rows(folder / "tables.jsonl"):
            file = folder / "tables" / Path(table["file"]).name
            about = {"title": table["title"], "url": table["url"]}
            upload = {"file": (file.name, file.read_bytes())}
            client.post("/v1/statistics", data=about, files=upload).raise_for_status()
        memory.json("verdicts", patience=HOUR)
        batch = write_rows(memory.folder, "claims", claims)
        verdicts = memory.json("check", "--batch", batch, patience=HOUR)
        write_rows(Path.cwd(), "verdicts", verdicts)
        picked = [
            claim.get("cherry_picked", False)
            for claim, verdict in zip(claims, verdicts, strict=True)
            if "cherry_picking" in verdict["fallacies"]
        ]
        report(**figures(claims, verdicts), cherries=sum(picked), others=picked.count(False))

        (memory.folder / "filler.csv").write_text(filler(data))
        (read,) = memory.json("ingest", "--statistics", "filler.csv", "--title", "By sector")
        corpus = read_rows(data / "verification/fever/corpus.jsonl")
        simple = read_rows(data / "verification/fever/train.jsonl")[: 1 + TIMED]
        titles = [row for row in corpus if any(row["title"] in c["claim"] for c in simple)]
        texts = write_rows(memory.folder, "texts", (titles + corpus)[:TEXT_DOCUMENTS])
        memory.json("ingest", texts, patience=HOUR)
        memory.json("verdicts", patience=HOUR)
        other = read_rows(folder / ("train.jsonl" if split == "dev" else "dev.jsonl"))
        report(
            more_series=read["series"],
            seconds_on_a_table=seconds_a_claim(client, other),
            seconds_on_text=seconds_a_claim(client, simple),
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *sys.argv[2:])
