"""Works out the size of a change that a text gives by its two ends: "from 4% to 6%"."""

from itertools import pairwise
from typing import NamedTuple

from claimstream.text.numbers.figures import Figure

LONGEST_GAP = 40
"""The most characters between the two ends, as in "from 4% in the spring of 2020 to 6%"."""


class Change(NamedTuple):
    ends: tuple[Figure, Figure]
    sizes: list[Figure]
    """The change as a percentage, and in the ends' own unit. Each spans the whole phrase."""


def changes(figures: list[Figure], text: str) -> list[Change]:
    amounts = sorted(
        (figure for figure in figures if figure.value is not None), key=lambda figure: figure.start
    )
    found = []
    for first, second in pairwise(amounts):
        links = _word_before(first, text), _word_before(second, text)
        if first.kind == second.kind and second.start - first.end <= LONGEST_GAP:
            old, new = (first, second) if links[0] == "from" else (second, first)
            if set(links) == {"from", "to"} and old.value:
                start = first.start - len(links[0]) - 1
                found.append(Change((first, second), _sizes(old, new, start, second.end)))
    return found


def is_size_of_change(figure: Figure, text: str) -> bool:
    """Whether the figure gives the size of a change, rather than a level.

    It does after "by". A share, as in "rose 5%", does unless a word such as "to" or "at" precedes
    it.
    """
    before = _word_before(figure, text)
    is_share = figure.kind in ("percent", "points")
    return before == "by" or (is_share and before not in ("from", "to", "at", "is", "was", "of"))


def _sizes(old: Figure, new: Figure, start: int, end: int) -> list[Figure]:
    """Return the change's sizes as ranges, since either end may have been rounded."""
    assert old.value and new.value is not None
    step = abs(new.value - old.value)
    slack = (old.high - old.low + new.high - new.low) / 2
    unit = "points" if old.kind == "percent" else old.kind
    return [
        Figure(
            start, end, kind, max(step - slack, 0) * factor, (step + slack) * factor, step * factor
        )
        for kind, factor in (("percent", 100 / abs(old.value)), (unit, 1))
    ]


def _word_before(figure: Figure, text: str) -> str:
    words = text[max(0, figure.start - 12) : figure.start].lower().split()
    return words[-1] if words else ""
