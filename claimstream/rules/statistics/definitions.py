"""Knows when a series is defined otherwise than a speaker may mean, and so cannot refute them."""

import re

from claimstream.rules.statistics import terms
from claimstream.rules.statistics.cells import Calculation, Cell, is_level, within
from claimstream.rules.statistics.periods import Period
from claimstream.rules.statistics.question import Question
from claimstream.rules.statistics.series import Measure
from claimstream.text.numbers.figures import Figure

NATIONAL_RATE = 2
"""A country's own count of the jobless may be up to this many times the harmonised survey's."""
WITHIN_A_YEAR = 0.3
"""The share by which a monthly rate may stray from its year's average."""

_SHORTFALL = {"deficit", "balanc", "loss"}
_MODELLED = re.compile(r"\bmodell?ed\b", re.IGNORECASE)
_HARMONISED = re.compile(r"harmoni[sz]ed|\bILO\b|15[-–]74", re.IGNORECASE)
_RELATIVE = re.compile(r"anomal(?:y|ies)|\d{4} ?= ?100", re.IGNORECASE)
_THOUSAND = re.compile(r"(?<!per )\b1[ ,.]?000\b|\b10(?:\^3|³)|\bk\b", re.IGNORECASE)
_AVERAGE = re.compile(r"\baverag", re.IGNORECASE)


def doubt(claim: str, question: Question, measure: Measure, worked: Calculation) -> str | None:
    """Return why the claim may be true by another definition, although the table has it false."""
    described = f"{measure.name}, {measure.heading}"
    subject, level = terms.terms_in(described), question.level
    is_a_rate = measure.unit.kind == "percent"
    if measure.supports_only:
        return "the table's definition may not be the speaker's"
    if _MODELLED.search(described) and not _MODELLED.search(claim):
        return "the table is a model's estimate, and not the official figure"
    if level and not is_a_rate and _RELATIVE.search(described):
        return "the figure depends on a base period, which may not be the speaker's"
    if level and is_a_rate and _may_be_a_fraction(worked.cells[0], level, measure):
        return "the table's values may be fractions of one, and not percentages"
    is_scale_unread = measure.unit.scale == 1 and _THOUSAND.search(described)
    if level and is_scale_unread and _fits_times(1000, worked.cells[0], level, measure):
        return "the table's values may be in thousands"
    if any(cell.value < 0 for cell in worked.cells) and _may_be_unsigned(question, worked, measure):
        return "the table gives as negative what the claim may give as a size"
    is_yearly = is_a_rate and worked.cells[0].series.frequencies[0].endswith("year")
    is_brief = question.is_at_some_point or question.operation == "record"
    is_reachable = level and within(worked.cells[0].value, level, WITHIN_A_YEAR) is not False
    if is_yearly and is_brief and is_reachable and subject & {"unemployment", "price"}:
        return "the table has only a year's average, and one month may have reached that"
    is_inflation = is_a_rate and {"price", terms.GROWTH} <= subject
    is_open = is_inflation and question.operation == "value" and not _AVERAGE.search(claim)
    if level and is_open and _may_fit_december(worked.cells[0], level, measure):
        return "a year's inflation is given either as an average or from December to December"
    if is_a_rate and level and "unemployment" in subject and _HARMONISED.search(described):
        value = worked.cells[0].value
        if value < level.low <= NATIONAL_RATE * value and not _HARMONISED.search(claim):
            return "the table is of a harmonised survey, and a country's own rate may be higher"
    return None


def _may_be_unsigned(question: Question, worked: Calculation, measure: Measure) -> bool:
    """Return whether the claim may be of a deficit, which grows as the table's figure falls."""
    if _SHORTFALL.isdisjoint(terms.terms_in(measure.name)):
        return False
    return not question.level or any(
        _fits_times(-1, one, question.level, measure) for one in worked.cells
    )


def _may_be_a_fraction(cell: Cell, level: Figure, measure: Measure) -> bool:
    """Return whether the claim fits if 0.074 stands for 7.4%, as in a spreadsheet's raw export."""
    are_small = all(abs(value) <= 1 for value in cell.series.cells.values())
    return are_small and _fits_times(100, cell, level, measure)


def _fits_times(factor: int, cell: Cell, level: Figure, measure: Measure) -> bool:
    return bool(is_level(cell._replace(value=factor * cell.value), level, measure.unit))


def _may_fit_december(cell: Cell, level: Figure, measure: Measure) -> bool:
    """Return whether the cell is a year's, and the table does not show its December to differ."""
    if cell.period.frequency != "year":
        return False
    december = Period.of("month", cell.period.year, 12)
    value = cell.series.cells.get(december)
    return (
        value is None
        or is_level(Cell(cell.series, december, value), level, measure.unit) is not False
    )
