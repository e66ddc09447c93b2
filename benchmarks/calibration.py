"""Whether confidence holds on a set that nothing was fitted on.

Each set's train claims are judged by a verdict model and a head that were fitted on the others.
"""

import argparse
import asyncio
from pathlib import Path

from benchmarks.harness import report
from claimstream.cli.console import progress
from claimstream.downloads.storage import cache_folder
from claimstream.models.cache import CachingModels
from claimstream.rules.verdict.finding import decide
from claimstream.settings import Settings
from claimstream.training import meta_model, metrics
from claimstream.training.bench import Bench
from claimstream.training.recipes import RECIPES


async def leave_each_out(data: Path, bench: Bench) -> None:
    sets = RECIPES["verdict"].find(data, [])
    by_set = await meta_model.investigate_all(sets, None, bench)
    known = await meta_model.answered_pairs(sets, None, bench)
    for left_out, examples in zip(sets, by_set, strict=True):
        others = [example for own in by_set if own is not examples for example in own]
        fitted = await meta_model.fit_on(others, known, bench)
        for opinion in filter(None, (dossier.second_opinion for _, dossier in examples)):
            await meta_model.amend(opinion, fitted["head"], bench)
        findings = [decide(claim.claim, dossier, fitted["verdict"]) for claim, dossier in examples]
        answers = [(finding.verdict, finding.confidence) for finding in findings]
        truth = [claim.verdict for claim, _ in examples]
        report(left_out=left_out.name, **metrics.of_verdicts(truth, answers))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, default=cache_folder() / "training")
    given = parser.parse_args()
    models = CachingModels(Settings(), given.cache / "outputs.sqlite")
    try:
        asyncio.run(leave_each_out(given.data, Bench(models, given.cache, progress)))
    finally:
        models.close()


if __name__ == "__main__":
    main()
