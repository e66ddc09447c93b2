"""Tells a new edition of a table from another table that has the same title."""

from collections.abc import Sequence
from math import isclose
from typing import Literal

from claimstream.rules.statistics.series import Measure, Period

KEPT = 0.8
"""The share of a table's cells that a new edition has too. Some drop their oldest periods."""
REVISED_BY = 0.01
"""A value that has moved by no more than this share still shows that the table is the same."""

Relation = Literal["edition", "rival", "other"]


def relation(old: Sequence[Measure], new: Sequence[Measure], is_same_file: bool) -> Relation:
    """Return what a table is to a stored one.

    An edition has all the stored series, up to as late a period, and either comes from the same
    file or repeats most of the values. A rival is no edition and gives other values for the same
    cells, so only a person can choose.
    """
    before, after = _cells(old), _cells(new)
    shared = before.keys() & after.keys()
    if not shared:
        return "other"
    has_all_series = {key[:-1] for key in before} <= {key[:-1] for key in after}
    is_as_recent = max(key[-1].months[-1] for key in after) >= max(
        key[-1].months[-1] for key in before
    )
    is_whole = has_all_series and is_as_recent and len(shared) >= KEPT * len(before)
    is_rewritten = is_same_file and old[0].heading == new[0].heading
    repeated = sum(isclose(before[key], after[key], rel_tol=REVISED_BY) for key in shared)
    if is_whole and (is_rewritten or repeated > len(shared) / 2):
        return "edition"
    # Two tables that agree wherever they overlap can stand side by side.
    return "other" if all(before[key] == after[key] for key in shared) else "rival"


def _cells(measures: Sequence[Measure]) -> dict[tuple[str, str, str, Period], float]:
    """Key the values as claims find them. A claim need not name a heading, so it is left out."""
    return {
        (measure.label, measure.unit.kind, series.place.key, period): value * measure.unit.scale
        for measure in measures
        for series in measure.series
        for period, value in series.cells.items()
    }
