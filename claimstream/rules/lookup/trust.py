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
"""The factors by which doubt shrinks with the first source, and with each further one."""
COST_OF_VARIATION = 8
COPIED = 85
COPY_WORDS = 8
"""Quotes of fewer words, such as "Weight: 46 g", can be alike without being copies."""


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
    """Return the best-supported value, and for each witness whether it agrees with that value.

    If no unit is given, the witnesses' commonest unit is used.
    """
    if not witnesses:
        none = Agreement(
            value=None, unit=unit, trust_score=0, independent_sources=0, variation=None
        )
        return none, []
    unit = unit or Counter(witness.unit for witness in witnesses).most_common(1)[0][0]
    groups = _groups(witnesses)
    usable = {
        n: same for n, witness in enumerate(witnesses) if (same := _converted_to(unit, witness))
    }

    def weight(members: Sequence[int]) -> float:
        """Each group counts once. A value that was only guessed from its unit counts for half."""
        explicit = {groups[n] for n in members if usable[n].explicit}
        return (len({groups[n] for n in members}) + len(explicit)) / 2

    clusters = [
        [m for m in usable if _are_close(usable[m], witness)] for witness in usable.values()
    ]
    cluster = max(clusters, key=weight)
    others = [n for n in usable if n not in cluster]
    spread = _variation([usable[n].value for n in {groups[n]: n for n in cluster}.values()])
    # However many, guesses never add up to more than one more source.
    count = min(weight(cluster), len({groups[n] for n in cluster if usable[n].explicit}) + 1)
    support = 1 - DOUBT[0] ** min(count, 1) * DOUBT[1] ** max(count - 1, 0)
    share = weight(cluster) / (weight(cluster) + weight(others))
    everyone = [usable[n].value for n in {(groups[n], n in cluster): n for n in usable}.values()]
    agreement = Agreement(
        value=_best([usable[n] for n in cluster]),
        unit=unit,
        trust_score=round(support * share / (1 + COST_OF_VARIATION * spread), 3),
        independent_sources=len({groups[n] for n in cluster}),
        variation=round(_variation(everyone), 4),
    )
    return agreement, [n in cluster for n in range(len(witnesses))]


def _converted_to(unit: str | None, witness: Witness) -> Witness | None:
    value, nudged = (
        convert(witness.value + more, witness.unit, unit) for more in (0, witness.rounding)
    )
    if value is None or nudged is None:
        return None
    converted = witness.converted or witness.unit != unit
    return witness._replace(value=value, unit=unit, rounding=nudged - value, converted=converted)


def _are_close(witness: Witness, other: Witness) -> bool:
    scale = 0 if witness.unit == YEAR else max(abs(witness.value), abs(other.value))
    return abs(witness.value - other.value) <= max(
        TOLERANCE * scale, witness.rounding, other.rounding
    )


def _variation(values: Sequence[float]) -> float:
    size = fmean(map(abs, values))
    return pstdev(values) / size if size else 0


def _best(cluster: Sequence[Witness]) -> float:
    """Pick a value that a source gave, preferring one unconverted, central and little rounded."""
    middle = median(witness.value for witness in cluster)
    best = min(
        cluster,
        key=lambda witness: (witness.converted, abs(witness.value - middle) + witness.rounding),
    )
    return float(f"{best.value:.4g}") if best.converted else best.value


def _groups(witnesses: Sequence[Witness]) -> list[int]:
    """Return a group number for each witness.

    Witnesses that share a publisher or a text, even through a third witness, get the same number.
    """
    groups = list(range(len(witnesses)))
    origins = [_origin(witness) for witness in witnesses]
    for n, witness in enumerate(witnesses):
        for m, other in enumerate(witnesses[:n]):
            if (origins[n] and origins[n] == origins[m]) or _is_copy(witness, other):
                groups = [groups[m] if group == groups[n] else group for group in groups]
    return groups


def _origin(witness: Witness) -> str | None:
    return publisher_of(source_of(witness.url)) or witness.document_id


def _is_copy(witness: Witness, other: Witness) -> bool:
    long = min(len(witness.quote.split()), len(other.quote.split())) >= COPY_WORDS
    alike = (
        long and fuzz.ratio(witness.quote, other.quote, processor=utils.default_process) >= COPIED
    )
    return alike and witness.value == other.value
