"""A small fitted layer over the large NLI model's hidden state, which amends that model's answer.

It has seen claims that are supported only in part, and sentences on other occasions, which the
NLI model takes for support and for contradiction.
"""

from collections.abc import Sequence

from claimstream.rules.linear import Linear, logit
from claimstream.schemas.readings import Entailment, Marks

SCORES = ("supports", "refutes", "neutral")


def features(answer: Entailment, state: Sequence[float] = ()) -> dict[str, float]:
    chances = answer.supports, answer.refutes, 1 - answer.supports - answer.refutes
    scores = {name: logit(chance, 9) for name, chance in zip(SCORES, chances, strict=True)}
    return scores | {f"#{axis}": value for axis, value in enumerate(state)}


def amended(head: Linear, answer: Entailment, state: Sequence[float]) -> Marks:
    chances = head.predict(features(answer, state))
    return Marks(supports=chances.get("supports", 0), refutes=chances.get("refutes", 0))
