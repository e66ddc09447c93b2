"""Compares a claim's figures with a passage's in code, and leaves the NLI model only the words.

The passage's figure is replaced by the claim's. If the passage then entails the claim, the two
figures count the same thing, and arithmetic decides.
"""

from dataclasses import dataclass
from typing import Literal

from claimstream.schemas.verdicts import Correction
from claimstream.text.numbers.changes import Change, changes, is_size_of_change
from claimstream.text.numbers.figures import Agreement, Figure, agreement
from claimstream.text.parsed import Parsed
from claimstream.text.words import WORD, content

NEARBY_CHARACTERS = 50
MOST_FIGURES = 8


@dataclass(frozen=True)
class Alignment:
    text: str
    figures: Literal["agree", "differ"] | None
    """Whether the figures agree.

    None if there was nothing to compare, or the result was unclear.
    """
    difference: Correction | None = None
    """The first of the claim's figures that differs."""


def align(claim: Parsed, passage: Parsed) -> Alignment:
    text, moves = passage.text, changes(passage.figures, passage.text)
    swaps: dict[Figure, str] = {}
    outcomes: list[Agreement] = []
    difference = None
    for claimed in claim.figures[:MOST_FIGURES]:
        rivals = [
            stated
            for stated in comparable(claimed, claim, passage, moves)
            if not any(stated.start < done.end and done.start < stated.end for done in swaps)
        ]
        if not rivals:
            outcomes.append("unclear")
            continue
        counterpart = max(rivals, key=lambda rival: _likeness(claim.text, claimed, text, rival))
        outcomes.append(_outcome(claim, claimed, counterpart, rivals))
        wording = claim.text[claimed.start : claimed.end]
        if outcomes[-1] == "differs" and not difference:
            says = text[counterpart.start : counterpart.end]
            difference = Correction(start=claimed.start, end=claimed.end, source_says=says)
        if outcomes[-1] != "unclear" and not _repeats(wording, text, counterpart):
            is_move = any(counterpart in move.sizes for move in moves)
            swaps[counterpart] = f"by {wording}" if is_move else wording
    for figure in sorted(swaps, key=lambda figure: -figure.start):
        text = text[: figure.start] + swaps[figure] + text[figure.end :]
    if difference:
        return Alignment(text, "differ", difference)
    complete = set(outcomes) == {"agrees"} and len(outcomes) < MOST_FIGURES
    return Alignment(text, "agree" if complete else None)


def comparable(
    claimed: Figure, claim: Parsed, passage: Parsed, moves: list[Change]
) -> list[Figure]:
    """Return the passage's figures that the claimed figure can be compared with.

    A rise "by 50%" is compared with the size of a rise "from 4% to 6%", and with neither end.
    """
    stated = passage.figures
    if is_size_of_change(claimed, claim.text):
        ends = {end for move in moves for end in move.ends}
        sizes = [size for move in moves for size in move.sizes]
        stated = [figure for figure in stated if figure not in ends] + sizes
        # People say "by 2%" for two percentage points.
        in_points = [size for size in stated if size.kind == "points"]
        if any(agreement(claimed, size) != "differs" for size in in_points):
            return [size for size in in_points if claimed.kind == "points"]
    return [figure for figure in stated if figure.kind == claimed.kind]


def same_figures(first: Parsed, other: Parsed) -> bool:
    def written(text: Parsed) -> list[tuple[str, list[float]]]:
        return sorted(
            (
                figure.kind,
                [
                    round(end, 6)
                    for end in (
                        [figure.low, figure.high] if figure.value is None else [figure.value]
                    )
                ],
            )
            for figure in text.figures
        )

    return written(first) == written(other)


def _outcome(claim: Parsed, claimed: Figure, stated: Figure, rivals: list[Figure]) -> Agreement:
    outcome = agreement(claimed, stated)
    # That it did not open in 1974 does not show that it opened in 1991.
    denies = any(denial.end <= claimed.start for denial in claim.denials)
    also_given = any(agreement(claimed, rival) == "agrees" for rival in rivals)
    return "unclear" if outcome == "differs" and (denies or also_given) else outcome


def _likeness(claim: str, claimed: Figure, text: str, stated: Figure) -> tuple[bool, bool, int]:
    """Rank a stated figure as the counterpart of the claimed one.

    Counting the same thing matters most, then not differing, then sharing the nearby words.
    """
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
