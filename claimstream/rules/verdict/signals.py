"""Sums a dossier up as the numbers that the verdict model weighs.

They are few, and none says what a claim is about, so that the model carries over to other subjects.
"""

import math
from collections.abc import Sequence

from claimstream.rules.calibration import RELEVANCE, VERDICTS
from claimstream.rules.evidence.second_opinion import is_contradicted
from claimstream.rules.linear import logit
from claimstream.schemas.dossiers import Dossier, Entailment, Reading, Side

NOT_FITTED = ("log_words", "style_fake", "manipulation")
"""Signals that training leaves out, since length and wording only tell its sets apart.

They are still computed, for weights that a user fitted with an earlier version.
"""


def readings_with_stance(dossier: Dossier) -> list[Reading]:
    """The readings that take any stance at all, most relevant first."""
    read = [r for r in dossier.readings if r.supports + r.refutes > 0 and not r.set_aside]
    return sorted(read, key=lambda reading: -reading.relevance)


def strength(reading: Reading, side: Side, readings: Sequence[Reading]) -> float:
    behind = max(other.relevance for other in readings) - reading.relevance
    return logit(getattr(reading, side)) - RELEVANCE.cost * behind


def lacking(readings: Sequence[Reading]) -> list[str]:
    """The claim's names, figures and dates that none of them accounts for."""
    first = readings[0].lacks if readings else []
    return [detail for detail in first if all(detail in reading.lacks for reading in readings)]


def signals(claim: str, dossier: Dossier) -> dict[str, float]:
    readings = readings_with_stance(dossier)
    best = readings[0].relevance if readings else RELEVANCE.minimum
    weights = [math.exp((reading.relevance - best) / 3) for reading in readings]
    leans = [weight * _lean(reading) for weight, reading in zip(weights, readings, strict=True)]
    together, opinion = _together(dossier, readings), dossier.second_opinion
    found = {
        "relevance": max(best, opinion.relevance) if opinion else best,
        "lean": sum(leans) / sum(weights) if readings else 0,
        "lean_together": _lean(together),
        "lean_second": _lean(opinion or together),
        "learned_support": _learned("supports", dossier, together),
        "learned_refutation": _learned("refutes", dossier, together),
        "firm_support": _firmness("supports", readings),
        "firm_refutation": _firmness("refutes", readings),
        "mutual_contradiction": max((reading.mutual for reading in readings), default=0),
        "vague_subject": dossier.has_vague_subject,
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
    drowned = readings and not dossier.together.side and readings[0].side
    return readings[0] if drowned else dossier.together


def _learned(side: Side, dossier: Dossier, together: Entailment) -> float:
    if (opinion := dossier.second_opinion) and opinion.learned:
        return logit(getattr(opinion.learned, side))
    return logit(getattr(opinion or together, side)) / VERDICTS.overconfidence


def _lean(stance: Entailment) -> float:
    """Return the log-odds of support less those of refutation, so that support is above zero."""
    return logit(stance.supports, 9) - logit(stance.refutes, 9)


def _firmness(side: Side, readings: Sequence[Reading]) -> float:
    return max([0, *(strength(r, side, readings) - VERDICTS.firm_log_odds for r in readings)])
