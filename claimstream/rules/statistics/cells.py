"""Takes a series' values for the periods that a claim names, and tests a figure against them."""

from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

from claimstream.rules.statistics.question import Question
from claimstream.rules.statistics.series import (
    MONTHS_IN,
    Frequency,
    Period,
    Series,
    Unit,
    Unsure,
    month_number,
)
from claimstream.rules.statistics.timing import Moment
from claimstream.text.numbers.figures import Figure

CLOSE_CALL = 0.02
"""A level that misses by less than this share is not refuted, since statistics get revised."""
CURRENT_FOR: dict[Frequency, int] = {"month": 4, "quarter": 9, "year": 21, "fiscal year": 24}
"""The months after its end for which a period may be what a speaker means by "now"."""
UNDATED_FOR = 60
"""Replaces CURRENT_FOR where a claim has no date, does not say "now" and is not of one value."""

Holds = bool | None
"""Whether the claim is true by the table, or None if it is too close to call."""


class Cell(NamedTuple):
    series: Series
    period: Period
    value: float
    """The table's value, or the mean of the period's months or quarters."""


@dataclass(frozen=True)
class Calculation:
    """One way of reading the claim, worked out."""

    holds: Holds
    cells: list[Cell]
    working: str
    fault: Figure | None = None
    """The claim's figure that is wrong, if one is."""
    instead: str = ""
    """What the table says in place of the wrong figure, or in place of the whole claim."""
    is_cherry_picked: bool = False


def cell(series: Series, period: Period, unit: Unit) -> Cell:
    """Return the series' value for a period. Raises Unsure if the table has none."""
    if period in series.cells:
        return Cell(series, period, series.cells[period])
    # A missing period is averaged from its parts only for a percentage, since an amount may be
    # either a total over the period or a level within it.
    for frequency in series.frequencies if unit.kind == "percent" else ():
        parts = period.parts(frequency)
        if parts and all(part in series.cells for part in parts):
            return Cell(series, period, fmean(series.cells[part] for part in parts))
    where = f" for {series.place.name}" if series.place.name else ""
    raise Unsure(f"the table has no figure{where} for {period}")


def period_of(moment: Moment, series: Series) -> Period:
    parts = moment.period.parts(series.frequencies[0]) if moment.edge else []
    return parts[-1 if moment.edge == "end" else 0] if parts else moment.period


def latest(question: Question, series: Series, frequency: Frequency) -> Period:
    """Return the latest period that could be meant on the claim's day. Raises Unsure."""
    now = month_number(question.today)
    # A year's figure is often a mid-year estimate, so it counts as known from July.
    lead = 6 if frequency == "year" else 0
    past = [period for period in series.periods(frequency) if period.months[-1] - lead < now]
    must_be_current = question.is_dated or question.timing.is_now or question.operation == "value"
    oldest = now - (CURRENT_FOR[frequency] if must_be_current else UNDATED_FOR)
    if not past or past[-1].months[-1] < oldest:
        raise Unsure(f"the table has no figure for about {Period.around('month', question.today)}")
    return past[-1]


def period_asked(question: Question, series: Series, frequency: Frequency | None = None) -> Period:
    if question.timing.at:
        return period_of(question.timing.at, series)
    if question.is_past and not question.timing.is_now and not question.timing.months_back:
        raise Unsure("the claim does not say when")
    has_frequency = frequency in series.frequencies
    return latest(
        question, series, frequency if frequency and has_frequency else series.frequencies[0]
    )


def before(period: Period, months: int) -> Period:
    steps, left = divmod(months, MONTHS_IN[period.frequency])
    if left:
        raise Unsure(f"the table has only a figure for each {period.frequency}")
    return period.moved(-steps)


def between(series: Series, first: Period, last: Period, frequency: Frequency) -> list[Cell]:
    """Return a cell for each period from `first` to `last`. Raises Unsure if one is missing."""
    starts, ends = first.parts(frequency), last.parts(frequency)
    if not starts or not ends or ends[-1] < starts[0]:
        raise Unsure(f"the claim's periods cannot be counted by the {frequency}")
    numbers = range(starts[0].number, ends[-1].number + 1)
    return [cell(series, Period(frequency, number), Unit()) for number in numbers]


def in_unit_of_figure(value: float, figure: Figure, unit: Unit) -> float:
    return value * unit.scale * (unit.factor if figure.is_physical else 1)


def within(value: float, figure: Figure, close_call: float = CLOSE_CALL) -> Holds:
    """Test a value against the figure's range. A miss by a share of `close_call` gives None."""
    # A float's last digits must not tip a value that is on the bound.
    value = float(f"{value:.12g}")
    if figure.low <= value <= figure.high:
        return True
    miss = min(abs(value - figure.low), abs(value - figure.high))
    return None if miss <= close_call * abs(value) else False


def is_level(found: Cell, figure: Figure, unit: Unit) -> Holds:
    if figure.is_physical:
        figure = replace(figure, low=figure.low - unit.offset, high=figure.high - unit.offset)
    return within(in_unit_of_figure(found.value, figure, unit), figure)


def all_of(outcomes: list[Holds]) -> Holds:
    return False if False in outcomes else None if None in outcomes else True


def most_favourable(calculations: list[Calculation]) -> Calculation:
    """Pick the reading most favourable to the claim, so it is refuted only if all of them fail."""
    return min(calculations, key=lambda calculation: [True, None, False].index(calculation.holds))


def value_and_period(found: Cell, unit: Unit) -> str:
    return f"{unit.show(found.value)} in {found.period}"
