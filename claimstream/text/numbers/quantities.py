"""Finds the amounts in a text, with their units and their "about" or "more than"."""

import math
import re
from collections.abc import Container
from functools import cache

from claimstream.text.dates import DAY_OF_YEAR, periods
from claimstream.text.numbers.figures import (
    FRACTION,
    NUMERAL,
    POWER,
    SCALE,
    SHORT_SCALE,
    SMALL,
    Figure,
    power_in,
    scale_of,
    value_of,
)
from claimstream.text.numbers.units import EVERYDAY, registry
from claimstream.text.words import FUNCTION_WORDS, any_of

ABOUT = 0.1
"""How far a number after "about" may be from the truth, as a share of its value."""
ROUNDING = 0.03
"""How far a number that ends in two zeros may be from the truth, as a share of its value."""

_FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_CURRENCIES = {"dollar": "$", "euro": "€", "rupee": "₹", "yen": "¥"}

_MORE = any_of("more than, over, above, greater than, higher than, in excess of, upwards of")
_LESS = any_of("less than, fewer than, under, below, lower than")
_AT_LEAST = any_of("at least, not? fewer than, not? less than")
_AT_MOST = any_of("at most, up to, not? more than, as many as, as much as")
_NEARLY = any_of("nearly, almost, just under")
_JUST_OVER = any_of("just over, a little over, slightly more than")
_AROUND = any_of("about, around, approximately, roughly, some, close to, an estimated")
_BOUND = "|".join([_AT_LEAST, _AT_MOST, _NEARLY, _JUST_OVER, _AROUND, _MORE, _LESS])

CURRENCY_SIGNS = "$£€₹¥"
_MONEY = f"[{CURRENCY_SIGNS}]"
_SCORED = "(?: (?:votes|goals|points|games|sets|runs|seats))"
_QUANTITY = re.compile(
    rf"(?<![\w.,:/'’-])(?<!{_MONEY})(?:(?P<bound>{_BOUND}) )?(?:"
    rf"(?P<part>\d{{1,3}}|{SMALL}) (?:in|out of)(?: every)? (?P<whole>\d{{1,3}}\b(?!,\d)|{SMALL})"
    rf"|(?:(?P<shares>a|one|two|three|four)[- ])?(?P<fraction>{'|'.join(_FRACTIONS)})s?"
    rf"(?= of\b)(?! of a {SCALE})"
    rf"|(?:(?:(?P<between>between )|(?<!from )){_MONEY}?(?P<least>{NUMERAL})"
    rf"(?P<least_scale> ?{SCALE})?(?(between)%? and |(?:(?<=\d)[-–]|{_SCORED}? to )))?"
    rf"(?P<minus>−|minus |-(?=\d))?(?:(?:US)?(?P<currency>{_MONEY}) ?)?(?P<number>{NUMERAL})"
    rf"(?P<scales>(?(currency) ?{SHORT_SCALE}\b|(?!))|(?-i:[kK]|MM?)\b|(?: ?{SCALE}s?\b){{0,3}})"
    rf"(?:[ -]?(?P<unit>percentage points?\b|%|per ?cent\b"
    rf"|(?:{'|'.join([*_CURRENCIES, *EVERYDAY])})s?\b))?"
    r")(?![\w:]|[.,]\d)",
    re.IGNORECASE | re.ASCII,
)
_MARKS_OF_AN_AMOUNT = ("bound", "least", "currency", "scales", "unit")
_WARMING = re.compile(r"\b(?:by|warm\w*|cool\w*|ris\w+|rose|increas\w+)(?: (?!to )\w+){0,2} $")


def quantities(text: str, counts: Container[int] = ()) -> list[Figure]:
    """Return every amount that is not a date or part of a name.

    `counts` holds the offsets of the numbers that are known to count something.
    """
    dates = [(period.start, period.end) for period in periods(text, counts)]
    for start, end in dates + [match.span() for match in DAY_OF_YEAR.finditer(text)]:
        text = text[:start] + "…" * (end - start) + text[end:]
    return [
        _tally(match, counts) or _figure(match, counts)
        for match in _QUANTITY.finditer(text)
        if _is_amount(match, text)
    ]


def _is_amount(match: re.Match[str], text: str) -> bool:
    if match["fraction"]:
        return bool(match["shares"]) or match["fraction"].lower() == "half"
    if not match["number"] or any(match[part] for part in _MARKS_OF_AN_AMOUNT):
        return True
    before = re.search(r"(\w+) $", text[max(0, match.start() - 30) : match.start()])
    in_name = before and before[1][0].isupper() and before[1].lower() not in FUNCTION_WORDS
    titled = match["number"].istitle() and before
    return not (in_name or titled or match["number"].lower() == "one")


def _tally(match: re.Match[str], counts: Container[int]) -> Figure | None:
    """Read a pair of numbers as a vote or a score, or return None if it is not one.

    A pair is a range instead if it has a unit, or if it goes up and counts something.
    """
    others = ("bound", "between", "currency", "least_scale", "scales", "unit")
    if not match["least"] or any(match[part] for part in others):
        return None
    first, second = value_of(match["least"]), value_of(match["number"])
    if first < second and (match.start("number") in counts or not match["number"].isdigit()):
        return None
    return Figure(*match.span(), "tally", min(first, second), max(first, second))


def _figure(match: re.Match[str], counts: Container[int]) -> Figure:
    if match["part"] or match["fraction"]:
        part = value_of(match["part"] or match["shares"] or "one")
        whole = value_of(match["whole"]) if match["part"] else _FRACTIONS[match["fraction"].lower()]
        value = 100 * part / (whole or 1)
        low, high, exact = _range(match["bound"], value, value * ROUNDING * 2)
        return Figure(*match.span(), "percent", low, high, exact)
    unit, scales = match["unit"] or "", match["scales"]
    if unit == "m" and not scales and match.start("number") in counts:
        unit, scales = "", unit
    kind, factor, offset = _unit(match["currency"] or unit)
    before = match.string[max(0, match.start() - 40) : match.start()]
    if kind == "[temperature]" and _WARMING.search(before):
        kind, offset = "[change of temperature]", 0
    # "Over ten years" may only mean during them.
    bound = "at least" if kind == "[time]" and match["bound"] == "over" else match["bound"]
    scale = scale_of(scales)
    value = value_of(match["number"]) * scale * (-1 if match["minus"] else 1)
    low, high, exact = _range(bound, value, _rounding(match["number"], scale))
    if match["least"]:
        least = value_of(match["least"]) * scale_of(match["least_scale"] or "")
        # In "5 to 7 million", both are millions.
        low, high = sorted((least * scale if least * scale <= value else least, value))
        exact = None
    low, high = (end * factor + offset for end in (low, high))
    return Figure(
        *match.span(), kind, low, high, None if exact is None else exact * factor + offset
    )


def _rounding(numeral: str, scale: float) -> float:
    """Return how far the true value may be from one that is written like this."""
    if POWER.search(numeral):
        return _rounding(POWER.sub("", numeral), scale) * power_in(numeral)
    if FRACTION.search(numeral):
        return scale / int(numeral.rpartition("⁄")[2]) / 2
    digits, _, decimals = re.sub(r"[^\d.]", "", numeral).partition(".")
    zeros = 0 if decimals else len(digits) - len(digits.rstrip("0"))
    half_step = 0.4995 * scale * 10.0 ** -len(decimals)
    if scale > 1:
        return min(half_step, value_of(numeral) * scale * ABOUT)
    return min(value_of(numeral) * ROUNDING, half_step * 10.0**zeros) if zeros > 1 else half_step


def _range(bound: str | None, value: float, slack: float) -> tuple[float, float, float | None]:
    step, loose = max(abs(value), 1) * 1e-9, max(slack, abs(value) * ABOUT)
    for words, low, high, exact in (
        (_MORE, value + step, math.inf, None),
        (_LESS, -math.inf, value - step, None),
        (_AT_LEAST, value, math.inf, None),
        (_AT_MOST, -math.inf, value, None),
        (_NEARLY, value - loose, value + slack, value),
        (_JUST_OVER, value, value + loose, None),
        (_AROUND, value - loose, value + loose, value),
    ):
        if re.fullmatch(words, bound or "", re.IGNORECASE):
            return low, high, exact
    return value - slack, value + slack, value


@cache
def _unit(written: str) -> tuple[str, float, float]:
    """Return a unit's kind, and the factor and offset that convert it to its base unit."""
    word = written.lower()
    if word.startswith(("%", "per")):
        return "points" if "point" in word else "percent", 1, 0
    for pattern, unit in EVERYDAY.items():
        if re.fullmatch(f"(?:{pattern})s?", word, re.IGNORECASE):
            at_zero, at_one = (registry().Quantity(n, unit).to_base_units() for n in (0, 1))
            return (
                str(at_one.dimensionality),
                at_one.magnitude - at_zero.magnitude,
                at_zero.magnitude,
            )
    return _CURRENCIES.get(word.rstrip("s"), word or "count"), 1, 0
