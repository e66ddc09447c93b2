"""Looks a value up in a table: the latest that it has for a place and a measure."""

from contextlib import suppress
from datetime import date

from claimstream.rules.statistics import matching
from claimstream.rules.statistics.answer import quote
from claimstream.rules.statistics.cells import Cell
from claimstream.rules.statistics.question import Question
from claimstream.rules.statistics.series import Measure, Unsure
from claimstream.rules.statistics.timing import Timing, read_timing
from claimstream.rules.statistics.unread import Unread
from claimstream.schemas.lookups import Extraction
from claimstream.text.numbers.units import unit_named
from claimstream.text.parsed import ParsedClaim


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
