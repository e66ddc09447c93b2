"""Gives a claim the answer of the tables that were found for it, or says why they have none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from claimstream.rules.statistics import across_places, cells, matching, over_time, places
from claimstream.rules.statistics.cells import Cell, Sum
from claimstream.rules.statistics.question import Question, read_question
from claimstream.rules.statistics.series import Measure, Series, Unit, Unsure
from claimstream.schemas.documents import Passage
from claimstream.schemas.dossiers import TableReading
from claimstream.schemas.verdicts import Correction, Evidence, Line, Point, Stance
from claimstream.text.parsed import ParsedClaim

DRAWN_POINTS = 60
DRAWN_AROUND = 6
"""Periods on each side of those that the claim uses."""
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
    """The line by which it was found, which says whose table it is."""


def needs_all_places(claim: ParsedClaim, about: date | None, today: date) -> bool:
    try:
        question = read_question(claim, about, today)
    except Unsure:
        return False
    return question is not None and question.operation == "rank"


def answer(
    claim: ParsedClaim, about: date | None, today: date, found: Sequence[Found]
) -> TableReading | None:
    """`found` are the nearest first. None if no table bears on the claim."""
    near = [one for one in found if matching.is_near(claim, one.measure)]
    try:
        question = read_question(claim, about, today) if near else None
    except Unsure as why:
        return _nearest(claim, near[0], str(why))
    if question is None:
        return None
    sure: list[tuple[Sum, Found]] = []
    doubtful: list[tuple[Sum, Found]] = []
    misses: list[tuple[bool, bool, Found, str]] = []
    for one in near:
        fit = None
        try:
            fit = matching.fit(claim, question, one.measure)
            worked = _work_out(fit.question, fit.places, one.measure)
        except Unsure as why:
            misses.append((fit is None, not _own_series(claim, one.measure), one, str(why)))
            continue
        if worked.holds is None:
            worked = replace(worked, working=f"{worked.working} {CLOSE_CALL}")
        elif fit.doubt and not worked.holds:
            worked = replace(worked, holds=None, working=f"{worked.working} But {fit.doubt}.")
        (doubtful if fit.doubt else sure).append((worked, one))
    if sums := _freshest(sure or doubtful, question):
        best = cells.kindest([worked for worked, _ in sums])
        return _reading(claim, best, next(one for worked, one in sums if worked is best))
    *_, nearest, reason = min(misses, key=lambda miss: miss[:2])
    return _nearest(claim, nearest, reason)


def _freshest(sums: list[tuple[Sum, Found]], question: Question) -> list[tuple[Sum, Found]]:
    """For a claim about now, a table that ends a year before another has no say."""
    if question.timing.at or not sums:
        return sums
    years = [max(cell.period.year for cell in worked.cells) for worked, _ in sums]
    return [pair for pair, year in zip(sums, years, strict=True) if year == max(years)]


def _work_out(question: Question, named: list[str], measure: Measure) -> Sum:
    if question.operation == "rank":
        return across_places.rank(question, measure, named)
    by_key = {series.place.key: series for series in measure.series}
    if any(key in by_key and by_key[key].place.kind == "part" for key in named):
        # As in "the US state of Ohio".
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


def _reading(claim: ParsedClaim, worked: Sum, found: Found) -> TableReading:
    stances: dict[bool | None, Stance] = {True: "supports", False: "refutes", None: "neutral"}
    start, end = (worked.fault.start, worked.fault.end) if worked.fault else (0, 0)
    correction = Correction(start=start, end=end or len(claim.text), source_says=worked.instead)
    return TableReading(
        evidence=_evidence(found, worked.cells, stances[worked.holds], worked.working),
        correction=correction if worked.holds is False else None,
        is_cherry_picked=worked.is_cherry_picked,
    )


def _nearest(claim: ParsedClaim, found: Found, reason: str) -> TableReading:
    last = [
        Cell(series, period, series.cells[period])
        for series in (_own_series(claim, found.measure) or found.measure.series)[:1]
        for period in series.periods(series.frequencies[0])[-1:]
    ]
    working = f"It does not settle this, since {reason}."
    return TableReading(evidence=_evidence(found, last, "neutral", working))


def _own_series(claim: ParsedClaim, measure: Measure) -> list[Series]:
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
    own = [cell.period for cell in used if cell.series is series]
    # A year that is a mean of months is drawn as those months.
    frequency = own[-1].frequency if own[-1] in series.cells else series.frequencies[0]
    known = series.periods(frequency)
    marked = {part for period in own for part in period.parts(frequency)}
    places_marked = [n for n, period in enumerate(known) if period in marked] or [len(known) - 1]
    first, last = max(places_marked[0] - 2 * DRAWN_AROUND, 0), places_marked[-1] + DRAWN_AROUND
    shown = known[first : last + 1]
    stride = len(shown) // DRAWN_POINTS + 1
    return Line(
        name=series.place.name,
        points=[
            Point(
                period=str(period),
                time=round((period.months[0] + len(period.months) / 2) / 12, 3),
                value=series.cells[period] * unit.scale,
                shown=unit.show(series.cells[period]),
                marked=period in marked,
            )
            for number, period in enumerate(shown)
            if number % stride == 0 or period in marked
        ],
    )
