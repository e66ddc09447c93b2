"""Compares a claim's figures with a passage's in code, and leaves the NLI model only the words.

The passage's figure is replaced by the claim's. If the passage then entails the claim, the two
figures count the same thing, and arithmetic decides.
"""

from dataclasses import dataclass
from typing import Literal

from claimstream.text.figures import Figure, agreement
from claimstream.text.negation import is_negated
from claimstream.text.periods import periods
from claimstream.text.quantities import quantities
from claimstream.text.words import WORD, content

NEARBY_CHARACTERS = 50
MOST_FIGURES = 8


@dataclass(frozen=True)
class Alignment:
    text: str
    figures: Literal["agree", "differ"] | None
    """None where there was nothing to compare, or a comparison was unclear."""


def align(claim: str, text: str) -> Alignment:
    stated = quantities(text) + periods(text)
    swaps: dict[Figure, str] = {}
    outcomes = []
    for claimed in (quantities(claim) + periods(claim))[:MOST_FIGURES]:
        rivals = [one for one in stated if one.kind == claimed.kind and one not in swaps]
        if not rivals:
            outcomes.append("unclear")
            continue
        counterpart = max(rivals, key=lambda one: _likeness(claim, claimed, text, one))
        outcomes.append(agreement(claimed, counterpart))
        # That it did not open in 1974 does not show that it opened in 1991.
        denies = is_negated(claim[: claimed.start])
        also_given = any(agreement(claimed, one) == "agrees" for one in rivals)
        if outcomes[-1] == "differs" and (denies or also_given):
            outcomes[-1] = "unclear"
        wording = claim[claimed.start : claimed.end]
        if outcomes[-1] != "unclear" and not _repeats(wording, text, counterpart):
            swaps[counterpart] = wording
    for figure in sorted(swaps, key=lambda figure: -figure.start):
        text = text[: figure.start] + swaps[figure] + text[figure.end :]
    if "differs" in outcomes:
        return Alignment(text, "differ")
    complete = set(outcomes) == {"agrees"} and len(outcomes) < MOST_FIGURES
    return Alignment(text, "agree" if complete else None)


def same_figures(one: str, other: str) -> bool:
    def written(text: str) -> list[tuple[str, list[float]]]:
        return sorted(
            (f.kind, [round(end, 6) for end in ([f.low, f.high] if f.value is None else [f.value])])
            for f in quantities(text) + periods(text)
        )

    return written(one) == written(other)


def _likeness(claim: str, claimed: Figure, text: str, stated: Figure) -> tuple[bool, bool, int]:
    """First what is counted, then the benefit of the doubt, then the words around."""
    counted = bool(_counted(claim, claimed) & _counted(text, stated))
    shared = len(_nearby(claim, claimed) & _nearby(text, stated))
    return counted and claimed.kind == "count", agreement(claimed, stated) != "differs", shared


def _counted(text: str, figure: Figure) -> set[str]:
    return content(" ".join(WORD.findall(text[figure.end : figure.end + NEARBY_CHARACTERS])[:2]))


def _nearby(text: str, figure: Figure) -> set[str]:
    return content(text[max(0, figure.start - NEARBY_CHARACTERS) : figure.end + NEARBY_CHARACTERS])


def _repeats(wording: str, text: str, figure: Figure) -> bool:
    """Whether the passage has the claim's own words already, so that a swap would add nothing."""
    plain = wording.lower().removeprefix("in ").removeprefix("on ")
    return f" {plain} " in f" {text[figure.start : figure.end].lower()} "
