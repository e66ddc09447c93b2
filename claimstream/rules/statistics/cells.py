"""Takes a series' values for the periods that a claim names, and tests a figure against them."""

from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

from claimstream.rules.statistics.periods import MONTHS_IN, Frequency, Period, month_number
from claimstream.rules.statistics.question import Question
from claimstream.rules.statistics.series import Series, Unit, Unsure
from claimstream.rules.statistics.timing import Moment
from claimstream.text.numbers.figures import Figure

CLOSE_CALL = 0.02
"""A level that misses by less than this share is not refuted, since statistics get revised."""
CURRENT_FOR: dict[Frequency, int] = {"month": 4, "quarter": 9, "year": 21, "fiscal year": 24}
"""The months after its end for which a period may be what a speaker means by "now"."""
UNDATED_FOR = 60
"""The same, for a claim that has no date and does not say "now"."""

Holds = bool | None
"""None for a close call."""


class Cell(NamedTuple):
    series: Series
    period: Period
    value: float
    """As the table has it, or the mean of the period's parts."""


@dataclass(frozen=True)
class Sum:
    """One way of reading the claim, worked out."""

    holds: Holds
    cells: list[Cell]
    working: str
    fault: Figure | None = None
    """The claim's figure that is wrong, if one is."""
    instead: str = ""
    """What the table has for it, or for the whole claim."""
    is_cherry_picked: bool = False


def cell(series: Series, period: Period, unit: Unit) -> Cell:
    """Raises Unsure."""
    if period in series.cells:
        return Cell(series, period, series.cells[period])
    # Amounts may be sums or stocks, so only a rate can be made up from its parts.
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
    """What "now" is, on the claim's day. Raises Unsure."""
    now = month_number(question.today)
    # A year's figure is often an estimate for its middle.
    lead = 6 if frequency == "year" else 0
    past = [p for p in series.periods(frequency) if p.months[-1] - lead < now]
    is_tied = question.is_dated or question.timing.is_now or question.operation == "value"
    oldest = now - (CURRENT_FOR[frequency] if is_tied else UNDATED_FOR)
    if not past or past[-1].months[-1] < oldest:
        raise Unsure(f"the table has no figure for about {Period.around('month', question.today)}")
    return past[-1]


def period_asked(question: Question, series: Series, frequency: Frequency | None = None) -> Period:
    if question.timing.at:
        return period_of(question.timing.at, series)
    if question.is_past and not question.timing.is_now and not question.timing.months_back:
        raise Unsure("the claim does not say when")
    has_it = frequency in series.frequencies
    return latest(question, series, frequency if frequency and has_it else series.frequencies[0])


def before(period: Period, months: int) -> Period:
    steps, left = divmod(months, MONTHS_IN[period.frequency])
    if left:
        raise Unsure(f"the table has only a figure for each {period.frequency}")
    return period.moved(-steps)


def between(series: Series, first: Period, last: Period, frequency: Frequency) -> list[Cell]:
    """Every period from the start of one to the end of the other. Raises Unsure for a gap."""
    starts, ends = first.parts(frequency), last.parts(frequency)
    if not starts or not ends or ends[-1] < starts[0]:
        raise Unsure(f"the claim's periods cannot be counted by the {frequency}")
    numbers = range(starts[0].number, ends[-1].number + 1)
    return [cell(series, Period(frequency, number), Unit()) for number in numbers]


def in_claim_s_unit(value: float, figure: Figure, unit: Unit) -> float:
    return value * unit.scale * (unit.factor if figure.is_physical else 1)


def within(value: float, figure: Figure, close_call: float = CLOSE_CALL) -> Holds:
    # A float's last digits must not tip a value that is on the bound.
    value = float(f"{value:.12g}")
    if figure.low <= value <= figure.high:
        return True
    miss = min(abs(value - figure.low), abs(value - figure.high))
    return None if miss <= close_call * abs(value) else False


def is_level(found: Cell, figure: Figure, unit: Unit) -> Holds:
    if figure.is_physical:
        figure = replace(figure, low=figure.low - unit.offset, high=figure.high - unit.offset)
    return within(in_claim_s_unit(found.value, figure, unit), figure)


def all_of(outcomes: list[Holds]) -> Holds:
    return False if False in outcomes else None if None in outcomes else True


def kindest(sums: list[Sum]) -> Sum:
    """A claim that can be read in several ways is refuted only if it fails in each."""
    return min(sums, key=lambda found: [True, None, False].index(found.holds))


def told(found: Cell, unit: Unit) -> str:
    return f"{unit.show(found.value)} in {found.period}"
