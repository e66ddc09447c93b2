"""What each rule of evidence pays: the verdicts with it switched off, on train files and the traps.

A gold passage is *discarded* by a rule if it takes the right side only when the rule is off.
"""

import asyncio
import json
import sys
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.harness import report
from claimstream.cli.console import progress
from claimstream.context import Context
from claimstream.downloads.storage import cache_folder
from claimstream.models import linear
from claimstream.models.cache import CachingModels
from claimstream.processors.claims import reason
from claimstream.rules.verdict.finding import decide
from claimstream.schemas.dossiers import Dossier
from claimstream.settings import Settings
from claimstream.training.bench import Bench, retrieve_dossier
from claimstream.training.data import DataSet, LabelledClaim
from claimstream.training.meta_model import STANCE_OF
from tests.support import traps

SETS = ("fever", "fool_me_twice", "averitec", "climate_fever", "wice")
CLAIMS_OF_A_SET = 60

# For each rule, the functions in `rules.evidence` that apply it, and what stands in for them.
RULES: dict[str, dict[str, Any]] = {
    "none": {},
    "asserted": {"premises._is_withheld": lambda *_: False},
    "subject": {"scope.shares_subject": lambda *_: True},
    "namesake": {"scope._is_namesake": lambda *_: False},
    "place": {"scope._elsewhere": lambda *_: False},
    "time": {"scope._another_time": lambda *_: False},
    "hoaxes": {"hoaxes.calls_it_a_hoax": lambda *_: False},
    "other side": {"selection.other_side": lambda *_: []},
}

Counts = defaultdict[str, Counter[str]]


async def without_each_rule(
    claim: LabelledClaim, context: Context
) -> AsyncIterator[tuple[str, Dossier]]:
    retrieved = await retrieve_dossier(claim, context)
    for rule, stand_ins in RULES.items():
        with ExitStack() as patches:
            for name, stand_in in stand_ins.items():
                patches.enter_context(patch(f"claimstream.rules.evidence.{name}", stand_in))
            read = await reason.read(
                claim.claim, claim.claim_date, retrieved, "background", context
            )
        yield rule, read


async def on_a_set(data: DataSet, bench: Bench, counts: Counts) -> None:
    async with bench.memory_of(data.file("corpus")) as context:
        for claim in bench.with_progress(
            data.name, data.read("train", LabelledClaim, CLAIMS_OF_A_SET)
        ):
            taking: dict[str, set[int]] = {}
            async for rule, dossier in without_each_rule(claim, context):
                predicted = decide(claim.claim, dossier, linear.load("verdict")).verdict
                if predicted in ("supported", "refuted"):
                    counts[rule]["right" if predicted == claim.verdict else "wrong"] += 1
                taking[rule] = {
                    reading.passage_id
                    for reading in dossier.readings
                    if reading.document_id in claim.evidence
                    and reading.side == STANCE_OF.get(claim.label, "neither")
                }
                counts[rule]["gold_taking_the_side"] += len(taking[rule])
                counts[rule]["gold_discarded"] += len(taking[rule] - taking["none"])


async def on_the_traps(bench: Bench, counts: Counts) -> None:
    corpus = bench.cache / "traps" / "corpus.jsonl"
    corpus.parent.mkdir(exist_ok=True)
    corpus.write_text("\n".join(map(json.dumps, traps.SOURCES)))
    with_sources = [trap for trap in traps.CLAIMS if "sources" in traps.SCENES[trap["scene"]]]
    async with bench.memory_of(corpus) as context:
        for trap in bench.with_progress("traps", with_sources):
            claim = LabelledClaim(id=trap["id"], claim=trap["claim"], label="insufficient")
            async for rule, dossier in without_each_rule(claim, context):
                finding = decide(claim.claim, dossier, linear.load("verdict"))
                counts[rule]["traps_failed"] += not traps.is_right(trap["expected"], dict(finding))


async def main(data: Path, cache: Path) -> None:
    models = CachingModels(Settings(), cache / "outputs.sqlite")
    bench, counts = Bench(models, cache, progress), Counts(Counter)
    try:
        for name in SETS:
            await on_a_set(DataSet(data / "verification" / name), bench, counts)
        await on_the_traps(bench, counts)
    finally:
        models.close()
    for rule, figures in counts.items():
        report(without=rule, **figures)


if __name__ == "__main__":
    given = [*map(Path, sys.argv[1:]), cache_folder() / "training"]
    asyncio.run(main(given[0], given[1]))
