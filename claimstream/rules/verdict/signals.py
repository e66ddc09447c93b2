"""Sums a dossier up as the numbers that the verdict model weighs.

They are few, and none says what a claim is about, so that the model carries over to other subjects.
"""

import math
from collections.abc import Sequence

from claimstream.rules.evidence.second_opinion import is_contradicted
from claimstream.rules.evidence.stance import LEAST_RELEVANCE
from claimstream.rules.linear import logit
from claimstream.schemas.dossiers import Dossier, Entailment, Reading, Side

FIRM = 2.0
"""Log-odds. Only what a stance has beyond this counts as firmness."""
COST_OF_RELEVANCE = 0.5
"""What a stance loses, in log-odds, for each unit that its passage is behind the best."""


def counted(dossier: Dossier) -> list[Reading]:
    """The readings that take any stance at all, most relevant first."""
    read = [one for one in dossier.readings if one.supports + one.refutes > 0]
    return sorted((one for one in read if not one.set_aside), key=lambda one: -one.relevance)


def strength(reading: Reading, side: Side, readings: Sequence[Reading]) -> float:
    behind = max(one.relevance for one in readings) - reading.relevance
    return logit(getattr(reading, side)) - COST_OF_RELEVANCE * behind


def signals(claim: str, dossier: Dossier) -> dict[str, float]:
    readings = counted(dossier)
    best = readings[0].relevance if readings else LEAST_RELEVANCE
    weights = [math.exp((one.relevance - best) / 3) for one in readings]
    leans = [weight * _lean(one) for weight, one in zip(weights, readings, strict=True)]
    lean = sum(leans) / sum(weights) if readings else 0
    together, opinion = _together(dossier, readings), dossier.second_opinion
    found = {
        "relevance": max(best, opinion.relevance) if opinion else best,
        "lean": lean,
        "lean_together": _lean(together),
        "lean_second": _lean(opinion or together),
        "firm_support": _firmness("supports", readings),
        "firm_refutation": _firmness("refutes", readings),
        "mutual_contradiction": max((one.mutual for one in readings), default=0),
        "log_words": math.log(max(len(claim.split()), 1)),
        "style_fake": dossier.wording.style_fake,
        "manipulation": dossier.wording.manipulation,
    }
    return {name: round(float(value), 3) for name, value in found.items()}


def _together(dossier: Dossier, readings: Sequence[Reading]) -> Entailment:
    if dossier.together is None:
        # The passage that made reading them together needless stands in for that.
        if is_contradicted(readings):
            return readings[0]
        return max(readings, key=_lean, default=Entailment())
    # Passages that say nothing on the claim must not drown out the best one, which does.
    drowned = readings and _decisiveness(dossier.together) < 0.5 < _decisiveness(readings[0])
    return readings[0] if drowned else dossier.together


def _decisiveness(stance: Entailment) -> float:
    return max(stance.supports, stance.refutes)


def _lean(stance: Entailment) -> float:
    """Above zero toward support, below it toward refutation."""
    return logit(stance.supports, 9) - logit(stance.refutes, 9)


def _firmness(side: Side, readings: Sequence[Reading]) -> float:
    return max([0, *(strength(one, side, readings) - FIRM for one in readings)])
