"""The measures that `eval` reports."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean

from claimstream.rules.calibration import VERDICTS
from claimstream.schemas.verdicts import Label

Figures = dict[str, float]


def share(flags: Iterable[bool]) -> float:
    return round(fmean(list(flags) or [0]), 3)


def f1(truth: Sequence[Hashable], predicted: Sequence[Hashable], label: Hashable) -> float:
    hits = sum(actual == guess == label for actual, guess in zip(truth, predicted, strict=True))
    return round(2 * hits / (truth.count(label) + predicted.count(label) or 1), 3)


def macro_f1(truth: Sequence[Hashable], predicted: Sequence[Hashable]) -> float:
    return round(fmean(f1(truth, predicted, label) for label in set(truth)), 3)


def of_labels(truth: Sequence[Hashable], predicted: Sequence[Hashable]) -> Figures:
    right = (actual == guess for actual, guess in zip(truth, predicted, strict=True))
    return {"accuracy": share(right), "macro_f1": macro_f1(truth, predicted)}


def of_verdicts(truth: Sequence[Label], answers: Sequence[tuple[Label, float]]) -> Figures:
    rows = [
        (right, predicted, sure) for right, (predicted, sure) in zip(truth, answers, strict=True)
    ]
    decided = [
        right == predicted for right, predicted, _ in rows if predicted in ("supported", "refuted")
    ]
    sure = [
        right == predicted
        for right, predicted, confidence in rows
        if predicted in ("supported", "refuted") and confidence >= VERDICTS.sure
    ]
    return of_labels(truth, [predicted for predicted, _ in answers]) | {
        "decided_share": round(len(decided) / len(rows), 3),
        "decided_right": share(decided),
        "sure_share": round(len(sure) / len(rows), 3),
        "sure_right": share(sure),
        "true_refuted": share(
            predicted == "refuted" for right, predicted, _ in rows if right == "supported"
        ),
        "conflicts_found": share(
            predicted == "mixed" for right, predicted, _ in rows if right == "mixed"
        ),
        "false_conflicts": share(
            predicted == "mixed"
            for right, predicted, _ in rows
            if right in ("supported", "refuted")
        ),
        "calibration_error": _calibration_error(rows),
        "decided_calibration_error": _calibration_error(
            [row for row in rows if row[1] in ("supported", "refuted")]
        ),
        "unverified": share(predicted == "unverified" for _, predicted, _ in rows),
    }


def _calibration_error(rows: Sequence[tuple[Label, Label, float]]) -> float:
    """The expected gap between confidence and accuracy, in ten bins."""
    overconfidence: defaultdict[int, float] = defaultdict(float)
    for right, predicted, confidence in rows:
        overconfidence[min(int(confidence * 10), 9)] += confidence - (right == predicted)
    return round(sum(map(abs, overconfidence.values())) / (len(rows) or 1), 3)


def average_precision(wanted: Sequence[str], ranked: Sequence[str], depth: int = 5) -> float:
    ranks = [rank for rank, found in enumerate(ranked[:depth], start=1) if found in wanted]
    return sum(hits / rank for hits, rank in enumerate(ranks, start=1)) / max(len(set(wanted)), 1)


def of_gate(outcomes: Sequence[tuple[bool, bool]]) -> Figures:
    """Each outcome is whether a text is faithful, and whether it passed."""
    passed = share(passes for is_faithful, passes in outcomes if is_faithful)
    stopped = share(not passes for is_faithful, passes in outcomes if not is_faithful)
    return {
        "rows": len(outcomes),
        "faithful_passed": passed,
        "others_stopped": stopped,
        "balanced_accuracy": round((passed + stopped) / 2, 3),
    }
