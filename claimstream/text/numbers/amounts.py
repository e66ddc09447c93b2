"""Reads a parsed sentence's figures, and the size of a change that it gives by its two ends."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from claimstream.text.dates import periods
from claimstream.text.grammar import children
from claimstream.text.numbers.figures import Figure
from claimstream.text.numbers.quantities import quantities
from claimstream.text.numbers.units import unit_at

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

LONGEST_GAP = 40
"""The most characters between the two ends, as in "from 4% in the spring of 2020 to 6%"."""


def figures(sentence: Doc) -> list[Figure]:
    counts = counting(sentence)
    amounts = with_lists_joined(quantities(sentence.text, counts), sentence.text)
    return amounts + periods(sentence.text, counts)


def counting(sentence: Doc) -> set[int]:
    """Return the offsets of the numbers that count something: "1500 nurses" holds no year."""
    return {word.idx for word in sentence if word.text[0].isdigit() and _counts(word)}


def with_lists_joined(amounts: list[Figure], text: str) -> list[Figure]:
    """Merge a list such as "112, 118 and 127 metres" into one figure, from least to most."""
    joined: list[Figure] = []
    for amount in amounts:
        unit = text[amount.start : amount.end].lstrip("0123456789.,")
        while joined and amount.is_physical and _leads_to(joined[-1], amount, text):
            bare = joined.pop()
            ends = [amount, *quantities(text[bare.start : bare.end] + unit)]
            low, high = min(end.low for end in ends), max(end.high for end in ends)
            amount = Figure(bare.start, amount.end, amount.kind, low, high)
        joined.append(amount)
    return joined


def _leads_to(bare: Figure, amount: Figure, text: str) -> bool:
    is_next = text[bare.end : amount.start] in (", ", " and ", ", and ")
    return is_next and bare.kind == "count" and text[amount.start].isdigit()


def _counts(number: Token) -> bool:
    after = number.doc[number.i + 1 : number.i + 4]
    if not after:
        return False
    if after[0].lower_ == "m":
        # In "the 5m walls" and "5m high", it is metres.
        nouns = [word for word in after[1:] if word.pos_ != "ADJ" or word.dep_ != "amod"][:1]
        return any(_is_counted(noun, number) for noun in nouns)
    is_year = number.i > 0 and number.nbor(-1).lower_ in ("in", "since", "until")
    is_measure = unit_at(after.text) is not None and after[0].pos_ != "ADP"
    return not is_year and (is_measure or _is_counted(number.head, number))


def _is_counted(noun: Token, number: Token) -> bool:
    """Whether the number counts the noun, unlike in "the 2020 elections" or "its 2020 results"."""
    is_picked_out = any(word.i < number.i for word in children(noun, "det", "poss"))
    return noun.tag_ == "NNS" and noun.i > number.i and not is_picked_out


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
