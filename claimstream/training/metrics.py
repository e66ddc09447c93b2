"""The measures that `eval` reports."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean

from claimstream.rules.calibration import VERDICTS
from claimstream.schemas.verdicts import Label

Figures = dict[str, float]


def share(flags: Iterable[bool]) -> float:
    return round(fmean(list(flags) or [0]), 3)


def f1(truth: Sequence[Hashable], said: Sequence[Hashable], label: Hashable) -> float:
    hits = sum(actual == guess == label for actual, guess in zip(truth, said, strict=True))
    return round(2 * hits / (truth.count(label) + said.count(label) or 1), 3)


def macro_f1(truth: Sequence[Hashable], said: Sequence[Hashable]) -> float:
    return round(fmean(f1(truth, said, label) for label in set(truth)), 3)


def of_labels(truth: Sequence[Hashable], said: Sequence[Hashable]) -> Figures:
    right = (actual == guess for actual, guess in zip(truth, said, strict=True))
    return {"accuracy": share(right), "macro_f1": macro_f1(truth, said)}


def of_verdicts(truth: Sequence[Label], answers: Sequence[tuple[Label, float]]) -> Figures:
    rows = [(right, said, sure) for right, (said, sure) in zip(truth, answers, strict=True)]
    decided = [right == said for right, said, _ in rows if said in ("supported", "refuted")]
    sure = [
        right == said
        for right, said, confidence in rows
        if said in ("supported", "refuted") and confidence >= VERDICTS.sure
    ]
    overconfidence: defaultdict[int, float] = defaultdict(float)
    for right, said, confidence in rows:
        overconfidence[min(int(confidence * 10), 9)] += confidence - (right == said)
    return of_labels(truth, [said for said, _ in answers]) | {
        "decided_share": round(len(decided) / len(rows), 3),
        "decided_right": share(decided),
        "sure_share": round(len(sure) / len(rows), 3),
        "sure_right": share(sure),
        "true_refuted": share(said == "refuted" for right, said, _ in rows if right == "supported"),
        "conflicts_found": share(said == "mixed" for right, said, _ in rows if right == "mixed"),
        "false_conflicts": share(
            said == "mixed" for right, said, _ in rows if right in ("supported", "refuted")
        ),
        "calibration_error": round(sum(map(abs, overconfidence.values())) / len(rows), 3),
        "unverified": share(said == "unverified" for _, said, _ in rows),
    }


def average_precision(wanted: Sequence[str], ranked: Sequence[str], depth: int = 5) -> float:
    ranks = [rank for rank, found in enumerate(ranked[:depth], start=1) if found in wanted]
    return sum(hits / rank for hits, rank in enumerate(ranks, start=1)) / max(len(set(wanted)), 1)
