"""Sums a dossier up as the numbers that the verdict model weighs.

They are few, and none says what a claim is about, so that the model carries over to other subjects.
"""

import math
from collections.abc import Mapping, Sequence

from claimstream.rules.calibration import RELEVANCE, VERDICTS
from claimstream.rules.evidence.second_opinion import is_contradicted
from claimstream.rules.linear import logit
from claimstream.schemas.dossiers import Dossier, PassageReading
from claimstream.schemas.readings import Entailment, Side

FEATURE_SET = 2


def readings_with_stance(dossier: Dossier) -> list[PassageReading]:
    """The readings that take any stance at all, most relevant first."""
    read = [r for r in dossier.readings if r.supports + r.refutes > 0 and not r.set_aside]
    return sorted(read, key=lambda reading: -reading.relevance)


def strength(reading: PassageReading, side: Side, readings: Sequence[PassageReading]) -> float:
    behind = max(other.relevance for other in readings) - reading.relevance
    return logit(getattr(reading, side)) - RELEVANCE.cost * behind


def lacking(readings: Sequence[PassageReading]) -> list[str]:
    """The claim's names, figures and dates that none of them accounts for."""
    first = readings[0].lacks if readings else []
    return [detail for detail in first if all(detail in reading.lacks for reading in readings)]


def signals(dossier: Dossier) -> dict[str, float]:
    readings = readings_with_stance(dossier)
    best = readings[0].relevance if readings else RELEVANCE.minimum
    weights = [math.exp((reading.relevance - best) / 3) for reading in readings]
    leans = [weight * _lean(reading) for weight, reading in zip(weights, readings, strict=True)]
    together, opinion = _together(dossier, readings), dossier.second_opinion
    found = {
        "relevance": max(best, opinion.relevance) if opinion else best,
        "lean": sum(leans) / sum(weights) if readings else 0,
        "support_together": logit(together.supports),
        "refutation_together": logit(together.refutes),
        "firm_support": _firmness("supports", readings),
        "firm_refutation": _firmness("refutes", readings),
        "vague_subject": dossier.has_vague_subject,
        "style_fake": dossier.wording.style_fake,
        "manipulation": dossier.wording.manipulation,
    }
    if opinion:
        found["lean_second"] = _lean(opinion)
        found["learned_support"] = logit((opinion.learned or opinion).supports)
        found["learned_refutation"] = logit((opinion.learned or opinion).refutes)
    return {name: round(float(value), 3) for name, value in found.items()}


def features(found: Mapping[str, float]) -> dict[str, float]:
    """Return the signals that the verdict model reads. Wording is shown, but decides nothing.

    Beside a second opinion the other signals count for less, so they have weights of their own.
    """
    prefix = "consulted " if "lean_second" in found else ""
    evidence = {name: found[name] for name in found.keys() - {"style_fake", "manipulation"}}
    return {prefix + name: value for name, value in (evidence | {"bias": 1}).items()}


def _together(dossier: Dossier, readings: Sequence[PassageReading]) -> Entailment:
    if dossier.together is None:
        # The passage that made reading them together needless stands in for that.
        if is_contradicted(readings):
            return readings[0]
        return max(readings, key=_lean, default=Entailment())
    # Passages that say nothing on the claim must not drown out the best one, which does.
    drowned = readings and not dossier.together.side and readings[0].side
    return readings[0] if drowned else dossier.together


def _lean(stance: Entailment) -> float:
    """Return the log-odds of support less those of refutation, so that support is above zero."""
    return logit(stance.supports, 9) - logit(stance.refutes, 9)


def _firmness(side: Side, readings: Sequence[PassageReading]) -> float:
    return max([0, *(strength(r, side, readings) - VERDICTS.firm_log_odds for r in readings)])
