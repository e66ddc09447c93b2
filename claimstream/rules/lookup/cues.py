"""Tells from the words around a value whether it is of the attribute that was asked for."""

import re
from collections.abc import Sequence

from claimstream.rules.lookup.attributes import Attribute, stems
from claimstream.schemas.lookups import YEAR
from claimstream.text.numbers.measures import Measure, is_year
from claimstream.text.numbers.units import dimension
from claimstream.text.words import WORD, stem

FITTING, NAMED, LABELLED = 1, 2, 3
"""How plainly a value is of the attribute: by its unit alone, in words, or by its own label."""
VERBATIM = 0.5
"""The bonus for using the very word that was asked for, rather than a synonym."""

LABEL = re.compile(r"\W*+([^:|\t=]{2,40}?) *+[:|\t=]\s*+(?:approx\.?|about|~|≈)?\s*")
_PLAIN_LABEL = stems("total overall net max maximum top list approx estimated installed kerb curb")
_CLAUSE = re.compile(r";|, | and | but | while ")


def plainness_of(
    attribute: Attribute, measure: Measure, found: Sequence[Measure], text: str
) -> float:
    """Score how plainly the value is of the attribute. Zero means that it is of something else."""
    measured = (
        YEAR
        if is_year(measure, text) and YEAR in attribute.dimensions
        else _kind(attribute, measure)
    )
    if attribute.dimensions and measured not in attribute.dimensions:
        return 0
    guess = FITTING if attribute.dimensions and measured not in ("count", YEAR) else 0
    rivals_before, rivals_after = attribute.rivals(measured)
    if attribute.required and not attribute.required & stems(text):
        return 0
    label = LABEL.fullmatch(text[: measure.start])
    if label:
        words = stems(label[1])
        if words & attribute.special or not words & attribute.before:
            return 0 if words & rivals_before or measured == dimension("m") else guess
        plain = words <= attribute.before | _PLAIN_LABEL
        if not plain and words & rivals_before:
            return 0
        level = LABELLED if plain else NAMED
        return level + VERBATIM if words & stems(attribute.name) else level
    previous = max((other.end for other in found if other.end <= measure.start), default=0)
    # A value in brackets repeats the one before it, which is the more exact.
    if previous and text[previous : measure.start].strip() in ("(", "/", ", or"):
        return 0
    leading = _words(text[previous : measure.start])[::-1][:8]
    trailing = _words(_CLAUSE.split(re.sub(r" \([^()]*\)", "", text[measure.end :]))[0])[:3]
    if attribute.special.intersection(leading[:4]) or attribute.special.intersection(trailing[:1]):
        return 0
    if (
        measured == "count"
        and is_year(measure, text)
        and not attribute.after.intersection(trailing[:1])
    ):
        return 0
    for near, own, rivals in (
        (trailing, attribute.after, rivals_after),
        (leading, attribute.before, rivals_before),
    ):
        if cue := next((word for word in near if word in own or word in rivals), None):
            if cue not in own:
                return 0
            return NAMED + VERBATIM if cue in stems(attribute.name) else NAMED
    return guess


def _words(text: str) -> list[str]:
    return [stem(word) for word in WORD.findall(text)]


def unit_of(attribute: Attribute, measure: Measure) -> str | None:
    """Return the measure's unit, reading "nm" as nautical miles if a distance was asked for."""
    far = attribute.unit in ("nautical_mile", "km", "mile") or stem("range") in attribute.before
    return "nautical_mile" if measure.unit == "nm" and far else measure.unit


def _kind(attribute: Attribute, measure: Measure) -> str:
    return dimension(unit_of(attribute, measure))
