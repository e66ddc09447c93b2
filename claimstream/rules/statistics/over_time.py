"""Works out what a claim says of one series: a value, a change, a trend or a record."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from claimstream.rules.statistics import cells
from claimstream.rules.statistics.cells import Cell, Holds, Sum, cell, told
from claimstream.rules.statistics.periods import MONTHS_IN, Period
from claimstream.rules.statistics.question import Question
from claimstream.rules.statistics.series import Series, Unit, Unsure

CLOSE_CALL_OF_A_CHANGE = 0.1
"""A small revision of either end moves a change by far more than it moves a level."""
MOVE_IN_A_YEAR = 0.3
"""How far a rate may now be from its last yearly figure."""
PEAK_MONTHS = 24
"""How long before and after a peak no value may be higher."""
RECORD_YEARS = 25
"""A shorter table cannot show that something is a record."""
NEIGHBOURS = (-2, -1, 1, 2)


def value(question: Question, series: Series, unit: Unit) -> Sum:
    level = question.level
    assert level
    if question.timing.base:
        raise Unsure("it is not clear which period the figure is for")
    asked = cells.period_asked(question, series)
    periods = [asked]
    if question.is_at_some_point:
        periods += asked.parts(series.frequencies[0])
    if not question.timing.at and asked.frequency in ("month", "quarter"):
        # The newest figure may not have been out yet.
        periods.append(asked.moved(-1))
    found = [cell(series, period, unit) for period in periods if period in series.cells]
    sums = [_level(one, question, unit) for one in found]
    if not any(one.holds for one in sums):
        sums.insert(0, _level(cell(series, asked, unit), question, unit))
    best = cells.kindest(sums)
    is_stale = not question.timing.at and unit.kind == "percent" and len(asked.months) == 12
    if is_stale and best.holds is False:
        return replace(best, holds=cells.within(best.cells[0].value, level, MOVE_IN_A_YEAR))
    return best


def _level(found: Cell, question: Question, unit: Unit) -> Sum:
    assert question.level
    holds = cells.is_level(found, question.level, unit)
    return Sum(
        holds, [found], f"It was {told(found, unit)}.", question.level, unit.show(found.value)
    )


def throughout(question: Question, series: Series, unit: Unit) -> Sum:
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
    tested = [one for one in run if not (timing.is_since and one.period.year == first.year)] or run
    low, high = (extreme(tested, key=lambda one: one.value) for extreme in (min, max))
    outcomes = [cells.is_level(one, level, unit) for one in (low, high)]
    working = (
        f"From {tested[0].period} to {tested[-1].period}, the lowest was {told(low, unit)} "
        f"and the highest {told(high, unit)}."
    )
    breach = low if outcomes[0] is False else high
    return Sum(cells.all_of(outcomes), [low, high], working, level, told(breach, unit))


def change(question: Question, series: Series, unit: Unit) -> Sum:
    timing = question.timing
    base = timing.base and cells.period_of(timing.base, series)
    if not (base or timing.at or timing.months_back):
        raise Unsure("the claim does not say since when")
    # "Rose from 2010" is still up to now, whatever its tense.
    asked = replace(question, is_past=False) if base else question
    ends = [cells.period_asked(asked, series, base and base.frequency)]
    if base and not timing.at and unit.kind == "percent":
        ends.append(cells.period_asked(asked, series))
    sums = []
    for end in dict.fromkeys(ends):
        start = base or cells.before(end, timing.months_back or MONTHS_IN[end.frequency])
        if start == end or (not timing.at and start.months[0] > end.months[0]):
            raise Unsure(f"the table has no figure after {start}")
        if start.frequency != end.frequency and unit.kind != "percent":
            raise Unsure("the claim compares periods of different lengths")
        sums.append(gap(question, cell(series, start, unit), cell(series, end, unit), unit))
    if not base and not timing.months_back and ends[0].frequency in ("month", "quarter"):
        with suppress(Unsure):
            year_ago = cell(series, cells.before(ends[0], 12), unit)
            on_the_year = gap(question, year_ago, sums[0].cells[1], unit)
            sums += [on_the_year] if question.size else []
    best = cells.kindest(sums)
    return _with_other_starts(best, unit) if best.holds and base else best


def gap(question: Question, start: Cell, end: Cell, unit: Unit) -> Sum:
    """From one cell to another, of one place or of two."""
    difference = end.value - start.value
    share = 100 * difference / start.value if start.value > 0 else None
    step = f"{abs(difference):.3g} points" if unit.kind == "percent" else unit.show(abs(difference))
    relative = f" ({abs(share):.1f}%)" if share is not None else ""
    way = "higher" if difference > 0 else "lower"
    if start.series is end.series:
        working = f"It was {told(start, unit)} and {told(end, unit)}"
    else:
        ours, theirs = (f"{c.series.place.name} had {unit.show(c.value)}" for c in (end, start))
        working = f"In {end.period}, {ours} and {theirs}"
    outcome = f"{step}{relative} {way}" if difference else "the same"
    both = f"{unit.show(end.value)} against {unit.show(start.value)}"
    found = Sum(True, [start, end], f"{working}, which is {outcome}.", instead=both)
    if not (question.direction or (question.origin and question.level)):
        raise Unsure("the claim does not say which way it went")
    if question.direction and difference * question.direction <= 0:
        return replace(found, holds=False)
    tests = [(question.size, _is_size(question, difference, share, unit), outcome)]
    tests += [
        (figure, cells.is_level(one, figure, unit), unit.show(one.value))
        for figure, one in ((question.origin, start), (question.level, end))
        if figure
    ]
    for figure, holds, instead in tests:
        if holds is False:
            return replace(found, holds=False, fault=figure, instead=instead)
    return replace(found, holds=cells.all_of([holds for _, holds, _ in tests]))


def _is_size(question: Question, difference: float, share: float | None, unit: Unit) -> Holds:
    size = question.size
    if size is None:
        return True
    sizes = [abs(share)] if size.kind == "percent" and share is not None else []
    # People say "by 2%" of a rate when they mean two points.
    if size.kind != "percent" or (unit.kind == "percent" and not question.is_relative):
        sizes.append(cells.in_claim_s_unit(abs(difference), size, unit))
    outcomes = [cells.within(one, size, CLOSE_CALL_OF_A_CHANGE) for one in sizes]
    # What has tripled has doubled too, in a way.
    is_multiple = question.is_relative and (size.value or 0) >= 50
    is_open = None in outcomes or not outcomes or (is_multiple and sizes[0] > size.high)
    return True if True in outcomes else None if is_open else False


def _with_other_starts(found: Sum, unit: Unit) -> Sum:
    """A start is cherry-picked if it is a peak or a trough, and one near it reverses the story."""
    start, end = found.cells
    way = 1 if end.value > start.value else -1
    near: dict[int, Cell] = {}
    if start.period.frequency.endswith("year") and end.period.year - start.period.year > 1:
        for step in NEIGHBOURS:
            with suppress(Unsure):
                near[step] = cell(start.series, start.period.moved(step), unit)
    is_extreme = all(s in near and (near[s].value - start.value) * way > 0 for s in (-1, 1))
    reversing = [
        one
        for one in near.values()
        if (end.value - one.value) * way < 0 and one.period.year < end.period.year
    ]
    if not (is_extreme and reversing):
        return found
    others = " or ".join(f"{one.period} ({unit.show(one.value)})" for one in reversing)
    kind, opposite = ("trough", "lower") if way > 0 else ("peak", "higher")
    working = f"{found.working} But {start.period} was a {kind}: from {others}, it is {opposite}."
    return replace(found, cells=found.cells + reversing, working=working, is_cherry_picked=True)


def trend(question: Question, series: Series, unit: Unit) -> Sum:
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
    contrary = [(a, b) for a, b in steps if (b.value - a.value) * question.direction <= 0]
    verb = "rose" if question.direction > 0 else "fell"
    instead = f"{verb} in {len(steps) - len(contrary)} of {len(steps)} {frequency}s"
    working = f"From {told(run[0], unit)} to {told(run[-1], unit)}, it {instead}."
    for earlier, later in contrary[:1]:
        working += f" It was {told(earlier, unit)} and {told(later, unit)}."
    shown = [run[0], *(contrary[0] if contrary else ()), run[-1]]
    return Sum(not contrary, shown, working, instead=instead)


def record(question: Question, series: Series, unit: Unit) -> Sum:
    if question.ranks != range(1, 2) or question.size:
        raise Unsure("the claim asks for more than the highest or the lowest")
    asked = cells.period_asked(question, series)
    periods = [asked] if asked in series.cells else []
    parts = [part for part in asked.parts(series.frequencies[0]) if part in series.cells]
    periods += sorted(parts, key=lambda part: -question.direction * series.cells[part])[:1]
    periods = periods or [cell(series, asked, Unit()).period]
    return cells.kindest([_record_at(p, question, series, unit) for p in dict.fromkeys(periods)])


def _record_at(period: Period, question: Question, series: Series, unit: Unit) -> Sum:
    timing, own = question.timing, cell(series, period, unit)
    if question.level and (holds := cells.is_level(own, question.level, unit)) is not True:
        return replace(_level(own, question, unit), holds=holds)
    known, start, end = series.periods(period.frequency), period.months[0], period.months[0]
    if timing.base:
        start = cells.period_of(timing.base, series).months[-1] + 1
    elif timing.months_back:
        # "In ten years" is said of nine and a bit, too.
        start -= timing.months_back - min(
            12, timing.months_back // 10 * (1 + timing.is_roughly_back)
        )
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
    beating = [one for one in rivals if (one.value - own.value) * question.direction > 0]
    if beating:
        best = max(beating, key=lambda one: one.value * question.direction)
        working = f"It was {told(own, unit)}, but {beyond} at {told(best, unit)}."
        return Sum(False, [own, best], working, instead=f"{beyond} at {told(best, unit)}")
    is_of_all_time = not (timing.base or timing.months_back or question.is_peak)
    is_short = is_of_all_time and period.year - known[0].year < RECORD_YEARS
    if not rivals or is_short or known[0].months[0] > start + 12:
        raise Unsure(f"the table goes back only to {known[0]}")
    rival = max(rivals, key=lambda one: one.value * question.direction)
    working = (
        f"It was {told(own, unit)}. From {rivals[0].period} to {rivals[-1].period}, the next "
        f"{extreme} was {told(rival, unit)}."
    )
    return Sum(True, [own, rival], working)
