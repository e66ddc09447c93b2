"""The value on which independent sources agree, and how far to trust it."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, median, pstdev
from typing import NamedTuple

from rapidfuzz import fuzz, utils

from claimstream.identity import publisher_of, source_of
from claimstream.schemas.lookups import YEAR, Agreement
from claimstream.text.numbers.units import convert

TOLERANCE = 0.02
DOUBT = (0.6, 0.4)
"""What doubt is left by the first source, and by each that follows."""
COST_OF_VARIATION = 8
COPIED = 85
COPY_WORDS = 8
"""Shorter texts, such as "Weight: 46 g", are alike without being copies."""


class Witness(NamedTuple):
    value: float
    unit: str | None
    url: str | None = None
    quote: str = ""
    rounding: float = 0
    explicit: bool = True
    document_id: str | None = None
    converted: bool = False


def agree(witnesses: Sequence[Witness], unit: str | None = None) -> tuple[Agreement, list[bool]]:
    """And whether each agrees. With no unit given, the commonest is used."""
    if not witnesses:
        none = Agreement(
            value=None, unit=unit, trust_score=0, independent_sources=0, variation=None
        )
        return none, []
    unit = unit or Counter(one.unit for one in witnesses).most_common(1)[0][0]
    groups = _groups(witnesses)
    usable = {n: same for n, one in enumerate(witnesses) if (same := _in(unit, one))}

    def weight(members: Sequence[int]) -> float:
        """Each group counts once. A value that was only guessed from its unit counts for half."""
        explicit = {groups[n] for n in members if usable[n].explicit}
        return (len({groups[n] for n in members}) + len(explicit)) / 2

    camps = [[m for m in usable if _are_close(usable[m], one)] for one in usable.values()]
    camp = max(camps, key=weight)
    others = [n for n in usable if n not in camp]
    spread = _variation([usable[n].value for n in {groups[n]: n for n in camp}.values()])
    # However many, guesses never add up to more than one more source.
    count = min(weight(camp), len({groups[n] for n in camp if usable[n].explicit}) + 1)
    support = 1 - DOUBT[0] ** min(count, 1) * DOUBT[1] ** max(count - 1, 0)
    share = weight(camp) / (weight(camp) + weight(others))
    everyone = [usable[n].value for n in {(groups[n], n in camp): n for n in usable}.values()]
    agreement = Agreement(
        value=_best([usable[n] for n in camp]),
        unit=unit,
        trust_score=round(support * share / (1 + COST_OF_VARIATION * spread), 3),
        independent_sources=len({groups[n] for n in camp}),
        variation=round(_variation(everyone), 4),
    )
    return agreement, [n in camp for n in range(len(witnesses))]


def _in(unit: str | None, one: Witness) -> Witness | None:
    value, nudged = (convert(one.value + more, one.unit, unit) for more in (0, one.rounding))
    if value is None or nudged is None:
        return None
    converted = one.converted or one.unit != unit
    return one._replace(value=value, unit=unit, rounding=nudged - value, converted=converted)


def _are_close(one: Witness, other: Witness) -> bool:
    scale = max(abs(one.value), abs(other.value)) * (one.unit != YEAR)
    return abs(one.value - other.value) <= max(TOLERANCE * scale, one.rounding, other.rounding)


def _variation(values: Sequence[float]) -> float:
    size = fmean(map(abs, values))
    return pstdev(values) / size if size else 0


def _best(camp: Sequence[Witness]) -> float:
    """A value that some source gave: in this unit, near the middle, and little rounded."""
    middle = median(one.value for one in camp)
    best = min(camp, key=lambda one: (one.converted, abs(one.value - middle) + one.rounding))
    return float(f"{best.value:.4g}") if best.converted else best.value


def _groups(witnesses: Sequence[Witness]) -> list[int]:
    """One number for those that share a publisher or a text, even through a third."""
    groups = list(range(len(witnesses)))
    origins = [_origin(one) for one in witnesses]
    for n, one in enumerate(witnesses):
        for m, other in enumerate(witnesses[:n]):
            if (origins[n] and origins[n] == origins[m]) or _is_copy(one, other):
                groups = [groups[m] if group == groups[n] else group for group in groups]
    return groups


def _origin(one: Witness) -> str | None:
    return publisher_of(source_of(one.url)) or one.document_id


def _is_copy(one: Witness, other: Witness) -> bool:
    long = min(len(one.quote.split()), len(other.quote.split())) >= COPY_WORDS
    alike = long and fuzz.ratio(one.quote, other.quote, processor=utils.default_process) >= COPIED
    return alike and one.value == other.value
