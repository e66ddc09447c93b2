"""Reads a parsed sentence's figures. The parse says which numbers count something."""

from __future__ import annotations

from typing import TYPE_CHECKING

from claimstream.text.grammar import children
from claimstream.text.numbers.figures import Figure
from claimstream.text.numbers.quantities import quantities
from claimstream.text.numbers.units import unit_at
from claimstream.text.periods import periods

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token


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
