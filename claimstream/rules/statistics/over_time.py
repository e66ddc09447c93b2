"""Works out what a claim says of one series: a value, a change, a trend or a record."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from claimstream.rules.statistics import cells
from claimstream.rules.statistics.cells import Calculation, Cell, Holds, cell, value_and_period
from claimstream.rules.statistics.question import Question
from claimstream.rules.statistics.series import MONTHS_IN, Period, Series, Unit, Unsure

CLOSE_CALL_OF_A_CHANGE = 0.1
"""The share by which a claimed change may miss and not be refuted.

It is wider than for a level, since a small revision of either end moves a change far more.
"""
MOVE_IN_A_YEAR = 0.3
"""The share by which a rate may have moved since its last yearly figure."""
PEAK_MONTHS = 24
"""A peak must be the highest value within this many months before and after it."""
RECORD_YEARS = 25
"""The years that a table must go back to confirm an all-time record."""
RECORD_SLIP = 0.05
NEIGHBOURS = (-2, -1, 1, 2)


def value(question: Question, series: Series, unit: Unit) -> Calculation:
    level = question.level
    assert level
    if question.timing.base:
        raise Unsure("it is not clear which period the figure is for")
    asked = cells.period_asked(question, series)
    periods = [asked]
    if question.is_at_some_point:
        periods += asked.parts(series.frequencies[0])
    if not question.timing.at and asked.frequency in ("month", "quarter"):
        # Try the period before too: the newest figure may not have been out when it was said.
        periods.append(asked.moved(-1))
    found = [cell(series, period, unit) for period in periods if period in series.cells]
    calculations = [_level(candidate, question, unit) for candidate in found]
    if not any(calculation.holds for calculation in calculations):
        calculations.insert(0, _level(cell(series, asked, unit), question, unit))
    best = cells.most_favourable(calculations)
    is_stale = not question.timing.at and unit.kind == "percent" and len(asked.months) == 12
    if is_stale and best.holds is False:
        return replace(best, holds=cells.within(best.cells[0].value, level, MOVE_IN_A_YEAR))
    return best


def _level(found: Cell, question: Question, unit: Unit) -> Calculation:
    assert question.level
    holds = cells.is_level(found, question.level, unit)
    return Calculation(
        holds,
        [found],
        f"It was {value_and_period(found, unit)}.",
        question.level,
        unit.show(found.value),
    )


def throughout(question: Question, series: Series, unit: Unit) -> Calculation:
    level, timing = question.level, question.timing
    assert level
    frequency = timing.each or series.frequencies[0]
    last = cells.period_asked(question, series, frequency)
    if timing.base:
        first = cells.period_of(timing.base, series)
    elif timing.months_back:
        first = cells.before(last, timing.months_back).moved(1)
    elif timing.at:
        first = last
    else:
        raise Unsure("the claim does not say for how long")
    run = cells.between(series, first, last, frequency)
    # "Since 2019" may or may not take in 2019 itself.
    tested = [
        entry for entry in run if not (timing.is_since and entry.period.year == first.year)
    ] or run
    low, high = (extreme(tested, key=lambda entry: entry.value) for extreme in (min, max))
    outcomes = [cells.is_level(entry, level, unit) for entry in (low, high)]
    working = (
        f"From {tested[0].period} to {tested[-1].period}, the lowest was "
        f"{value_and_period(low, unit)} and the highest {value_and_period(high, unit)}."
    )
    breach = low if outcomes[0] is False else high
    return Calculation(
        cells.all_of(outcomes), [low, high], working, level, value_and_period(breach, unit)
    )


def change(question: Question, series: Series, unit: Unit) -> Calculation:
    timing = question.timing
    base = timing.base and cells.period_of(timing.base, series)
    if not (base or timing.at or timing.months_back):
        raise Unsure("the claim does not say since when")
    # "Rose from 2010" is still up to now, whatever its tense.
    asked = replace(question, is_past=False) if base else question
    ends = [cells.period_asked(asked, series, base and base.frequency)]
    if base and not timing.at and unit.kind == "percent":
        ends.append(cells.period_asked(asked, series))
    calculations = []
    for end in dict.fromkeys(ends):
        start = base or cells.before(end, timing.months_back or MONTHS_IN[end.frequency])
        if start == end or (not timing.at and start.months[0] > end.months[0]):
            raise Unsure(f"the table has no figure after {start}")
        if start.frequency != end.frequency and unit.kind != "percent":
            raise Unsure("the claim compares periods of different lengths")
        calculations.append(gap(question, cell(series, start, unit), cell(series, end, unit), unit))
    if not base and not timing.months_back and ends[0].frequency in ("month", "quarter"):
        with suppress(Unsure):
            year_ago = cell(series, cells.before(ends[0], 12), unit)
            on_the_year = gap(question, year_ago, calculations[0].cells[1], unit)
            calculations += [on_the_year] if question.size else []
    best = cells.most_favourable(calculations)
    last_month = (ends[0].parts(series.frequencies[0]) or ends)[-1]
    if best.holds is False and not base and last_month != ends[0]:
        # "It fell in 2010" may be from the year's start to its end, and not on the year before.
        with suppress(Unsure):
            start = cells.before(last_month, timing.months_back or len(ends[0].months))
            during = gap(question, cell(series, start, unit), cell(series, last_month, unit), unit)
            best = during if during.holds and unit.kind == "percent" else best
    return _flag_cherry_picking(best, unit) if best.holds and base else best


def gap(question: Question, start: Cell, end: Cell, unit: Unit) -> Calculation:
    """Test the claimed difference between two cells, which are of two periods or two places."""
    difference = end.value - start.value
    share = 100 * difference / start.value if start.value > 0 else None
    step = f"{abs(difference):.3g} points" if unit.kind == "percent" else unit.show(abs(difference))
    relative = f" ({abs(share):.1f}%)" if share is not None else ""
    way = "higher" if difference > 0 else "lower"
    if start.series is end.series:
        working = f"It was {value_and_period(start, unit)} and {value_and_period(end, unit)}"
    else:
        ours, theirs = (
            f"{side.series.place.name} had {unit.show(side.value)}" for side in (end, start)
        )
        working = f"In {end.period}, {ours} and {theirs}"
    outcome = f"{step}{relative} {way}" if difference else "the same"
    both = f"{unit.show(end.value)} against {unit.show(start.value)}"
    calculation = Calculation(True, [start, end], f"{working}, which is {outcome}.", instead=both)
    if not (question.direction or (question.origin and question.level)):
        raise Unsure("the claim does not say which way it went")
    if question.direction and difference * question.direction <= 0:
        return replace(calculation, holds=False)
    tests = [(question.size, _is_size(question, difference, share, unit), outcome)]
    tests += [
        (figure, cells.is_level(endpoint, figure, unit), unit.show(endpoint.value))
        for figure, endpoint in ((question.origin, start), (question.level, end))
        if figure
    ]
    for figure, holds, instead in tests:
        if holds is False:
            return replace(calculation, holds=False, fault=figure, instead=instead)
    return replace(calculation, holds=cells.all_of([holds for _, holds, _ in tests]))


def _is_size(question: Question, difference: float, share: float | None, unit: Unit) -> Holds:
    size = question.size
    if size is None:
        return True
    sizes = [abs(share)] if size.kind == "percent" and share is not None else []
    # People say "by 2%" of a rate when they mean two points.
    if size.kind != "percent" or (unit.kind == "percent" and not question.is_relative):
        sizes.append(cells.in_unit_of_figure(abs(difference), size, unit))
    outcomes = [cells.within(actual, size, CLOSE_CALL_OF_A_CHANGE) for actual in sizes]
    # Do not refute a multiple that was exceeded: what has tripled has also "doubled".
    is_multiple = question.is_relative and (size.value or 0) >= 50
    is_open = None in outcomes or not outcomes or (is_multiple and sizes[0] > size.high)
    return True if True in outcomes else None if is_open else False


def _flag_cherry_picking(calculation: Calculation, unit: Unit) -> Calculation:
    """Flag a change that starts at a peak or a trough, if a nearby start would reverse it."""
    start, end = calculation.cells
    way = 1 if end.value > start.value else -1
    near: dict[int, Cell] = {}
    if start.period.frequency.endswith("year") and end.period.year - start.period.year > 1:
        for step in NEIGHBOURS:
            with suppress(Unsure):
                near[step] = cell(start.series, start.period.moved(step), unit)
    is_extreme = all(
        side in near and (near[side].value - start.value) * way > 0 for side in (-1, 1)
    )
    reversing = [
        neighbour
        for neighbour in near.values()
        if (end.value - neighbour.value) * way < 0 and neighbour.period.year < end.period.year
    ]
    if not (is_extreme and reversing):
        return calculation
    others = " or ".join(
        f"{neighbour.period} ({unit.show(neighbour.value)})" for neighbour in reversing
    )
    kind, opposite = ("trough", "lower") if way > 0 else ("peak", "higher")
    working = (
        f"{calculation.working} But {start.period} was a {kind}: from {others}, it is {opposite}."
    )
    return replace(
        calculation, cells=calculation.cells + reversing, working=working, is_cherry_picked=True
    )


def trend(question: Question, series: Series, unit: Unit) -> Calculation:
    timing, frequency = question.timing, question.timing.each
    assert frequency
    if question.size or question.level:
        raise Unsure("the claim gives a figure for each step")
    last = cells.period_asked(replace(question, is_past=False), series, frequency)
    if timing.base:
        first = cells.period_of(timing.base, series)
    elif timing.months_back:
        last = (last.parts(frequency) or [last])[-1]
        first = cells.before(last, timing.months_back)
    elif timing.at:
        first = last
    else:
        raise Unsure("the claim does not say for how long")
    run = cells.between(series, first, last, frequency)
    steps = list(pairwise(run))
    if not steps:
        raise Unsure("the claim covers only one period")
    contrary = [
        (earlier, later)
        for earlier, later in steps
        if (later.value - earlier.value) * question.direction <= 0
    ]
    verb = "rose" if question.direction > 0 else "fell"
    instead = f"{verb} in {len(steps) - len(contrary)} of {len(steps)} {frequency}s"
    working = (
        f"From {value_and_period(run[0], unit)} to {value_and_period(run[-1], unit)}, it {instead}."
    )
    for earlier, later in contrary[:1]:
        working += f" It was {value_and_period(earlier, unit)} and {value_and_period(later, unit)}."
    shown = [run[0], *(contrary[0] if contrary else ()), run[-1]]
    # Figures that are equal as rounded may still have moved.
    is_level = all(earlier.value == later.value for earlier, later in contrary)
    is_close = is_level and 0 < 2 * len(contrary) < len(steps)
    return Calculation(None if is_close else not contrary, shown, working, instead=instead)


def record(question: Question, series: Series, unit: Unit) -> Calculation:
    if question.ranks != range(1, 2) or question.size:
        raise Unsure("the claim asks for more than the highest or the lowest")
    asked = cells.period_asked(question, series)
    periods = [asked] if asked in series.cells else []
    parts = [part for part in asked.parts(series.frequencies[0]) if part in series.cells]
    periods += sorted(parts, key=lambda part: -question.direction * series.cells[part])[:1]
    periods = periods or [cell(series, asked, Unit()).period]
    return cells.most_favourable(
        [_record_at(period, question, series, unit) for period in dict.fromkeys(periods)]
    )


def _record_at(period: Period, question: Question, series: Series, unit: Unit) -> Calculation:
    timing, claimed = question.timing, cell(series, period, unit)
    if question.level and (holds := cells.is_level(claimed, question.level, unit)) is not True:
        return replace(_level(claimed, question, unit), holds=holds)
    known, start, end = series.periods(period.frequency), period.months[0], period.months[0]
    if timing.base:
        start = cells.period_of(timing.base, series).months[-1] + 1
    elif timing.months_back:
        # People say "the highest in ten years" after little more than nine, so allow some slack.
        slack = timing.months_back // 10
        if timing.is_roughly_back:
            slack *= 2
        start -= timing.months_back - min(12, slack)
    elif question.is_peak:
        start, end = start - PEAK_MONTHS, end + PEAK_MONTHS
    else:
        start = known[0].months[0]
    rivals = [
        Cell(series, other, series.cells[other])
        for other in known
        if start <= other.months[0] <= end and other != period
    ]
    extreme, beyond = ("highest", "higher") if question.direction > 0 else ("lowest", "lower")
    beating = [entry for entry in rivals if (entry.value - claimed.value) * question.direction > 0]
    if beating:
        best = max(beating, key=lambda entry: entry.value * question.direction)
        instead = f"{beyond} at {value_and_period(best, unit)}"
        working = f"It was {value_and_period(claimed, unit)}, but {instead}."
        # A low is still called one a few months later, after a small rise.
        is_recent = all(period.months[0] - one.period.months[0] < 12 for one in beating)
        is_close = is_recent and abs(best.value - claimed.value) <= RECORD_SLIP * abs(best.value)
        return Calculation(None if is_close else False, [claimed, best], working, instead=instead)
    is_of_all_time = not (timing.base or timing.months_back or question.is_peak)
    is_short = is_of_all_time and period.year - known[0].year < RECORD_YEARS
    if not rivals or is_short or known[0].months[0] > start + 12:
        raise Unsure(f"the table goes back only to {known[0]}")
    rival = max(rivals, key=lambda entry: entry.value * question.direction)
    working = (
        f"It was {value_and_period(claimed, unit)}. From {rivals[0].period} to "
        f"{rivals[-1].period}, the next {extreme} was {value_and_period(rival, unit)}."
    )
    return Calculation(True, [claimed, rival], working)
