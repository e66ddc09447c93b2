"""Finds the single, definite values in a sentence or in a line of specifications."""

import re
from typing import NamedTuple

from claimstream.text.numbers.figures import NUMERAL, SCALE, SHORT_SCALE, scale_of, value_of
from claimstream.text.numbers.units import CURRENCIES, convert, unit_at
from claimstream.text.words import FUNCTION_WORDS

MOST_ROUNDING = 0.05

_NUMBER = re.compile(
    r"(?<![\w.,/^-])(?P<minus>(?<![\d°] )[−–-](?=\d)|minus )?"
    r"(?P<money>(?:US)?[$€£¥₹] ?|(?:USD|EUR|GBP) ?)?"
    rf"(?P<number>0,\d{{1,9}}|\d{{1,9}},\d{{1,2}}(?![\d,])|{NUMERAL})"
    rf"(?P<scale>(?: ?{SCALE}\b)|(?(money){SHORT_SCALE}\b|(?!)))?(?![.,]?\d)",
    re.IGNORECASE,
)
_NOT_DEFINITE = re.compile(
    r"(?:(?:less|fewer|more) than|(?<!just )(?:under|over)|between|at least|by|not|n['’]t \w+"
    r"|\d ?\w{0,20} ?(?:[-–×x]|to)|between \S{1,30} and) ?$",
    re.IGNORECASE,
)
# A rate, a difference, a way to somewhere, or one end of a range.
_NOT_WHOLE = re.compile(
    r" ?(?:/ ?[a-z]|/\d|per\b|an? (?:year|month|day|week)|(?:each|north|south|east|west|away)\b"
    r"|[-–×x] ?\d|to \d"
    r"|(?:more|less|fewer|\w+er) than|(?:heavi|light|long|short|tall|high|low|fast|slow|cheap)er\b)"
)
_SMALLER = {"foot": "inch", "pound": "ounce", "hour": "minute"}


class Measure(NamedTuple):
    start: int
    end: int
    value: float
    unit: str | None
    rounding: float
    """How far the true value may be from `value`."""
    definite: bool


def measures(text: str) -> list[Measure]:
    found: list[Measure] = []
    for match in _NUMBER.finditer(text):
        measure = _measure(match, text)
        if measure and found and _continues(found[-1], measure, text):
            whole = found.pop()
            value = whole.value + (convert(measure.value, measure.unit, whole.unit) or 0)
            measure = whole._replace(end=measure.end, value=value, rounding=0)
        if measure:
            found.append(measure)
    return found


def is_year(measure: Measure, text: str) -> bool:
    return bool(re.fullmatch(r"1\d{3}|20\d\d", text[measure.start : measure.end]))


def _measure(match: re.Match[str], text: str) -> Measure | None:
    start, end = match.span()
    gap = text[end : end + 1] in (" ", "-", "\xa0", "\u202f")
    unit, end = unit_at(text, end + gap) or (None, end)
    if match["money"]:
        end = end if unit in CURRENCIES else match.end()
        if re.match(r" ?(?:CAD|AUD|NZD|SGD|HKD|MXN)\b", text[end:]):
            return None
        unit = (unit_at(match["money"].strip()) or (None, 0))[0]
    if unit is None and (text[end : end + 1].isalpha() or _is_in_name(match, text)):
        return None
    # "1,5 kg" has a decimal comma.
    numeral = re.sub(r"(?<=^0),|,(?=\d{1,2}$)", ".", match["number"])
    scale = scale_of(match["scale"] or "")
    value = value_of(numeral) * scale
    digits, _, decimals = re.sub(r"[^\d.]", "", numeral).partition(".")
    step = 10.0 ** (-len(decimals) if decimals else len(digits) - len(digits.rstrip("0")))
    definite = not (
        _NOT_DEFINITE.search(text[max(start - 40, 0) : start]) or _NOT_WHOLE.match(text, end)
    )
    rounding = min(step * scale / 2, value * MOST_ROUNDING)
    return Measure(start, end, -value if match["minus"] else value, unit, rounding, definite)


def _is_in_name(match: re.Match[str], text: str) -> bool:
    """Whether the number is part of a name, as in "Pi 5" but not in "Population 48,300"."""
    before = re.search(r"([\w-]+) $", text[max(0, match.start() - 30) : match.start()])
    named = before and not before[1].islower() and before[1].lower() not in FUNCTION_WORDS
    return bool(named and "," not in match["number"] and not match["scale"])


def _continues(first: Measure, second: Measure, text: str) -> bool:
    """Whether the second measure is the smaller part of the first, as in "5 ft 10 in"."""
    adjacent = text[first.end : second.start] in (" ", ", ", " and ")
    return adjacent and second.unit is not None and _SMALLER.get(first.unit or "") == second.unit
