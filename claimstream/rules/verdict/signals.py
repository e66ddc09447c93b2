"""Sums a dossier up as the numbers that the verdict model weighs.

They are few, and none says what a claim is about, so that the model carries over to other subjects.
"""

from collections.abc import Mapping, Sequence

from claimstream.rules.calibration import RELEVANCE
from claimstream.rules.linear import LOGIT_LIMIT, logit
from claimstream.schemas.dossiers import Dossier, PassageReading
from claimstream.schemas.readings import Side

FEATURE_SET = 3

_NAMES: dict[Side, str] = {"supports": "support", "refutes": "refutation"}


def readings_with_stance(dossier: Dossier) -> list[PassageReading]:
    """The readings that take any stance at all, most relevant first."""
    read = [r for r in dossier.readings if r.supports + r.refutes > 0 and not r.set_aside]
    return sorted(read, key=lambda reading: -reading.relevance)


def strength(reading: PassageReading, side: Side, readings: Sequence[PassageReading]) -> float:
    behind = max(other.relevance for other in readings) - reading.relevance
    return logit(getattr(reading, side)) - RELEVANCE.cost * behind


def signals(dossier: Dossier) -> dict[str, float]:
    readings, opinion = readings_with_stance(dossier), dossier.second_opinion
    relevances = [read.relevance for read in (*readings, opinion) if read]
    found = {
        "relevance": max(relevances, default=RELEVANCE.minimum),
        "vague_subject": dossier.has_vague_subject,
        "style_fake": dossier.wording.style_fake,
        "manipulation": dossier.wording.manipulation,
    }
    for side, name in _NAMES.items():
        found[name] = max([-LOGIT_LIMIT, *(strength(one, side, readings) for one in readings)])
        for step, joint in (("together", dossier.together), ("second", opinion)):
            if joint:
                found[f"{name}_{step}"] = logit(getattr(joint, side))
    return {name: round(float(value), 3) for name, value in found.items()}


def features(found: Mapping[str, float]) -> dict[str, float]:
    """Return the signals that the verdict model reads. Wording is shown, but decides nothing.

    Each further reading makes the earlier signals count for less, so each step has its own weights.
    """
    step = next((step for step in ("second", "together") if f"support_{step}" in found), "alone")
    evidence = {name: found[name] for name in found.keys() - {"style_fake", "manipulation"}}
    return {f"{step} {name}": value for name, value in (evidence | {"bias": 1}).items()}
