"""Gives a claim or a lookup the answer of the tables that were found for it, or says why not."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

from dateutil.relativedelta import relativedelta

from claimstream.rules.statistics import (
    across_places,
    background,
    cells,
    matching,
    over_time,
    places,
)
from claimstream.rules.statistics.background import parts
from claimstream.rules.statistics.cells import Calculation, Cell
from claimstream.rules.statistics.matching import Fit
from claimstream.rules.statistics.question import RANKING, Question, read_question
from claimstream.rules.statistics.series import Measure, Period, Series, Unit, Unsure, month_number
from claimstream.rules.statistics.timing import Timing, Unread, read_timing
from claimstream.schemas.documents import Passage
from claimstream.schemas.dossiers import TableReading
from claimstream.schemas.lookups import Extraction
from claimstream.schemas.verdicts import Correction, Evidence, Line, Point, Stance, Words
from claimstream.text.grammar import Parse
from claimstream.text.numbers.units import unit_named
from claimstream.text.parsed import ParsedClaim

DRAWN_POINTS = 60
DRAWN_AROUND = 6
"""The periods drawn after those that the claim uses. Twice as many are drawn before them."""
DRAWN_LINES = 3
CLOSE_CALL = "That is too near the claim's figure to refute it."

_OF_ONE_SERIES = {
    "value": over_time.value,
    "throughout": over_time.throughout,
    "change": over_time.change,
    "trend": over_time.trend,
    "record": over_time.record,
}


@dataclass(frozen=True)
class Found:
    measure: Measure
    passage: Passage
    """The passage by which search found the measure. It carries the table's source."""


def needs_all_places(claim: ParsedClaim) -> bool:
    """Return whether the claim may rank a place, and so needs the series of every place."""
    return bool(RANKING.search(claim.text))


def answer(
    claim: ParsedClaim,
    about: date | None,
    today: date,
    found: Sequence[Found],
    parse: Parse,
    setting: str = "",
) -> TableReading | None:
    """Test the claim, or else a part of it, against the measures in `found`, the best match first.

    If none settles it, the reading is neutral, and shows the series that the claim is about as it
    stood at the time. If the claim is about none of them, there is no reading.
    """
    related = [candidate for candidate in found if matching.is_near(claim, candidate.measure)]
    if not related:
        return None
    try:
        return _settled(claim, about, today, related)
    except Unsure as unsure:
        reason = str(unsure)
    for part in parts(claim):
        with suppress(Unsure):
            reading = _settled(ParsedClaim(part.text, parse), about, today, related)
            stance = reading.evidence.stance
            if stance == "supports":
                reading.unsupported = [Words(start=start, end=end) for start, end in part.left_out]
                return reading
            if stance == "refutes" and part.may_refute:
                return reading
    shown = [
        (candidate, now)
        for candidate in related
        if (series := background.series_for(claim, candidate.measure, setting))
        and (now := background.at_the_time(claim, about, today, series))
    ]
    if not shown:
        return None
    nearest, now = min(
        shown, key=lambda one: (one[1].series.place.kind == "group", len(one[1].period.months))
    )
    working = background.standing(claim, now, nearest.measure)
    working += f" It does not settle this, since {reason}."
    return TableReading(evidence=_evidence(nearest, [now], "neutral", working))


def _settled(
    claim: ParsedClaim, about: date | None, today: date, related: Sequence[Found]
) -> TableReading:
    """Work the claim out. Raises Unsure, with the reason of the measure that came nearest."""
    question = read_question(claim, about, today)
    sure: list[tuple[Calculation, Found]] = []
    doubtful: list[tuple[Calculation, Found]] = []
    # The two flags rank the misses: a measure that fits comes first, then one with the place.
    misses: list[tuple[bool, bool, str]] = []
    for candidate in related:
        fit = None
        try:
            fit = matching.fit(claim, question, candidate.measure)
            calculation = _work_out(fit.question, fit.places, candidate.measure)
        except Unsure as unsure:
            lacks_place = not _series_of_named_places(claim, candidate.measure)
            misses.append((fit is None, lacks_place, str(unsure)))
            continue
        doubt = fit.doubt
        if not calculation.holds:
            doubt = doubt or matching.doubt(
                claim.text, fit.question, candidate.measure, calculation
            )
        if calculation.holds is False and _held_just_before(fit, candidate.measure, calculation):
            doubt = doubt or "the newest figure may not have been out, and the one before agrees"
        if calculation.holds is None:
            calculation = replace(calculation, working=f"{calculation.working} {CLOSE_CALL}")
        elif doubt and not calculation.holds:
            working = f"{calculation.working} But {doubt}."
            calculation = replace(calculation, holds=None, working=working)
        (doubtful if doubt else sure).append((calculation, candidate))
    if calculations := _freshest(sure or doubtful, question):
        best = cells.most_favourable([calculation for calculation, _ in calculations])
        return _reading(
            claim,
            best,
            next(candidate for calculation, candidate in calculations if calculation is best),
        )
    raise Unsure(min(misses, key=lambda miss: miss[:2])[-1])


def _held_just_before(fit: Fit, measure: Measure, worked: Calculation) -> bool:
    """Return whether a dated claim about the present was true one period earlier."""
    question, newest = (
        fit.question,
        max((one.period for one in worked.cells), key=lambda p: p.months[-1]),
    )
    length = len(newest.months)
    is_fresh = month_number(question.today) - newest.months[-1] <= max(length // 2, 1)
    if not (question.is_dated and is_fresh) or question.timing.at:
        return False
    earlier = replace(question, today=question.today - relativedelta(months=length))
    with suppress(Unsure):
        return bool(_work_out(earlier, fit.places, measure).holds)
    return False


def _freshest(
    calculations: list[tuple[Calculation, Found]], question: Question
) -> list[tuple[Calculation, Found]]:
    """For a claim about the present, keep only the calculations that reach the latest year."""
    if question.timing.at or not calculations:
        return calculations
    years = [max(cell.period.year for cell in calculation.cells) for calculation, _ in calculations]
    return [pair for pair, year in zip(calculations, years, strict=True) if year == max(years)]


def _work_out(question: Question, named: list[str], measure: Measure) -> Calculation:
    if question.operation == "rank":
        return across_places.rank(question, measure, named)
    by_key = {series.place.key: series for series in measure.series}
    if any(key in by_key and by_key[key].place.kind == "part" for key in named):
        # In "the US state of Ohio", the country is not a second place to compare with.
        whole = {mention.key for mention in places.mentioned(measure.title)}
        named = [key for key in named if key not in whole or "than" in question.rest]
    if not named and "" not in by_key:
        raise Unsure("the claim does not say where")
    if lacking := [key for key in named if key not in by_key]:
        raise Unsure(f"the table has no figures for {lacking[0].title()}")
    series = [by_key[key] for key in named or [""]]
    if len(series) == 1 and question.operation in _OF_ONE_SERIES:
        return _OF_ONE_SERIES[question.operation](question, series[0], measure.unit)
    if len(series) == 2 and question.operation == "overtaking":
        return across_places.overtaking(question, series[0], series[1], measure.unit)
    is_compared = not {"than", "as", "that"}.isdisjoint(question.rest.lower().split())
    if (
        len(series) == 2
        and question.operation == "change"
        and (is_compared or question.is_relative)
    ):
        return across_places.comparison(question, series[0], series[1], measure.unit)
    raise Unsure("it is not clear how the claim's places are compared")


def _reading(claim: ParsedClaim, calculation: Calculation, found: Found) -> TableReading:
    stances: dict[bool | None, Stance] = {True: "supports", False: "refutes", None: "neutral"}
    start, end = (calculation.fault.start, calculation.fault.end) if calculation.fault else (0, 0)
    correction = Correction(
        start=start, end=end or len(claim.text), source_says=calculation.instead
    )
    return TableReading(
        evidence=_evidence(
            found, calculation.cells, stances[calculation.holds], calculation.working
        ),
        correction=correction if calculation.holds is False else None,
        is_cherry_picked=calculation.is_cherry_picked,
    )


def _series_of_named_places(claim: ParsedClaim, measure: Measure) -> list[Series]:
    named = {mention.key for mention in places.possible(claim.text)}
    return [series for series in measure.series if series.place.key in named]


def _evidence(found: Found, used: list[Cell], stance: Stance, working: str) -> Evidence:
    unit = found.measure.unit
    quoted = "; ".join(dict.fromkeys(quote(cell, unit) for cell in used))
    lines = list({id(cell.series): cell.series for cell in used}.values())[:DRAWN_LINES]
    return Evidence(
        **dict(found.passage) | {"title": found.measure.name},
        quote=quoted or found.passage.text,
        stance=stance,
        working=working,
        series=[_line(series, used, unit) for series in lines],
    )


def quote(cell: Cell, unit: Unit) -> str:
    mean = "" if cell.period in cell.series.cells else " (mean)"
    where = ", ".join(filter(None, [cell.series.place.name, f"{cell.period}{mean}"]))
    number = f"{cell.value:,.0f}" if abs(cell.value) >= 1e5 else f"{cell.value:,.6g}"
    return f"{where}: {number}" + (f" ({unit})" if str(unit) else "")


def _line(series: Series, used: list[Cell], unit: Unit) -> Line:
    used_periods = [cell.period for cell in used if cell.series is series]
    # A year that is a mean of months is drawn as those months.
    frequency = (
        used_periods[-1].frequency if used_periods[-1] in series.cells else series.frequencies[0]
    )
    known = series.periods(frequency)
    marked = {part for period in used_periods for part in period.parts(frequency)}
    marked_indexes = [n for n, period in enumerate(known) if period in marked] or [len(known) - 1]
    first, last = max(marked_indexes[0] - 2 * DRAWN_AROUND, 0), marked_indexes[-1] + DRAWN_AROUND
    shown = known[first : last + 1]
    stride = len(shown) // DRAWN_POINTS + 1
    points = [
        point(series, period, unit, period in marked)
        for number, period in enumerate(shown)
        if number % stride == 0 or period in marked
    ]
    return Line(name=series.place.name, points=points)


def point(series: Series, period: Period, unit: Unit, is_marked: bool = False) -> Point:
    return Point(
        period=str(period),
        time=round((period.months[0] + len(period.months) / 2) / 12, 3),
        value=series.cells[period] * unit.scale,
        shown=unit.show(series.cells[period]),
        marked=is_marked,
    )


def value_in(asked: ParsedClaim, measure: Measure, today: date) -> Extraction | None:
    """Return the measure's value for a phrase such as "2019 population of Peru", or None.

    If the phrase names no period, the latest value is returned.
    """
    unread, unit = Unread(asked.text), measure.unit
    with suppress(Unsure):
        at = read_timing(unread, today).at
        question = Question("value", Timing(), unread.text, today, is_dated=False, is_past=False)
        fit = matching.fit(asked, question, measure)
        for series in measure.series:
            period = at.period if at else series.periods(series.frequencies[0])[-1]
            if [series.place.key] == fit.places and period in series.cells and not fit.doubt:
                cell = Cell(series, period, series.cells[period])
                return Extraction(
                    value=cell.value * unit.scale,
                    unit=unit_named(unit.name or unit.kind),
                    entity=series.place.name,
                    written=unit.show(cell.value),
                    quote=quote(cell, unit),
                    converted=False,
                    explicit=True,
                    rounding=0,
                )
    return None
