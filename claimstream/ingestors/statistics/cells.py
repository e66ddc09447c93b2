"""Reads a table's cells as periods, or as numbers with the signs and letters beside them."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date
from itertools import pairwise
from math import ceil
from typing import NamedTuple

from dateutil import parser

from claimstream.errors import BadInput
from claimstream.rules.statistics.series import (
    MONTH,
    RARE_SCALES,
    SCALES,
    Frequency,
    Period,
    Unit,
    month_named,
)
from claimstream.schemas.statistics import Brackets
from claimstream.text.numbers.units import convert, unit_named

_BLANK = re.compile(
    r"|[:.…·/xX*–—-]{1,3}(?: ?[a-z]{1,3})?|\[\w{1,3}\]|#?n/?a|n\.a\.|nan|null", re.I
)
_MISSING = re.compile(
    r"[\W_]{1,7}|[a-z]|[(\[][a-z]{1,3}[)\]]|n\.?[a-z]\.?|(?:[a-z]\. ?){2,3}|#[a-z/0]+[!?]"
    # A bound is no value, and -999 is how many archives write "not measured".
    r"|[<>≤≥]=? ?[$£€]?[\d.,]+ ?%?|-9{3,5}(?:\.[09]+)?|-99\.99?",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    r"[*^†]{0,2}(?P<before>[-−–+(\[]?(?:(?:(?:US)?[$£€¥₹]|USD|GBP|EUR)\s?[-−–(]?)?)\s?"
    r"(?P<digits>(?:[.,]?\d[\d.,'’\s]{0,40})?[.,]?\d(?:e[-+]?\d{1,3})?)"
    r"[)\]]?(?P<gap>\s?)"
    r"(?:(?P<word>[a-z]{1,3}|(?:thousand|[mb]illion|trillion|lakh|crore)s?)\.?)?\s?[%$£€]?\)?"
    r"(?:\s?(?:(?<![a-z])[a-z]{1,3}|\([a-z\d]{1,3}\)|\[[^\]]{1,12}\]|[*†‡⁰¹²³⁴-⁹]+))?",
    re.IGNORECASE,
)
SCALE_WORDS = SCALES | RARE_SCALES | {
    "k": 1e3, "ths": 1e3, "tsd": 1e3, "m": 1e6, "mn": 1e6, "mln": 1e6, "mil": 1e6, "mio": 1e6,
    "thous": 1e3, "tausend": 1e3, "milliers": 1e3,
    "bn": 1e9, "bln": 1e9, "bil": 1e9, "mrd": 1e9, "tn": 1e12, "trn": 1e12,
}  # fmt: skip
# Alone, "b" flags a break in a series and "t" is tonnes.
_SCALES_OR_NOT = {"b": 1e9, "t": 1e12}
_SIGNS = {"USD": "$", "GBP": "£", "EUR": "€"}
_BRACKETS_NAMED = re.compile(r"\(\s*[x.…]*\s*\)|\bbrackets\b|\bparenthes[ie]s\b", re.IGNORECASE)
_NEGATIVE = re.compile(r"negative|minus|loss|deficit|decrease|outflow", re.IGNORECASE)
_UNCERTAIN = re.compile(
    r"reliab|uncertain|unsicher|sample|provisional|preliminary|estimate|caution|cases", re.I
)
_ACCOUNTS = re.compile(
    r"\b(?:profits?|loss(?:es)?|surplus|deficit|balance|cash ?flow|net (?:income|earnings))\b", re.I
)

FIRST_SHORT_YEAR = 1940
"""A year in two digits is one of the hundred that start with this."""

_YEAR = r"(?P<year>(?:1[6-9]|20)\d\d)"
_NOTE = re.compile(r"\s*(?:\[[^\]]*\]|\([^)]*\)|\*+|(?<=\d)\s[a-z]{1,2})$")
_ORDINALS = ("first", "second", "third", "fourth")
_NUMERALS = ("i", "ii", "iii", "iv")
_QUARTER = r"(?:quarter|qtr\.?|quartal|kwartaal|kvartal|trimestre|vierteljahr|vj\.?|Q)"
_QUARTERS = (
    rf"{_QUARTER} ?0?(?P<part>[1-4]|{'|'.join(_NUMERALS)})",
    rf"(?P<part>[1-4]|{'|'.join(_ORDINALS)})(?:\.|st|nd|rd|th|er?|º)? ?{_QUARTER}",
    rf"(?P<part>{'|'.join(_NUMERALS)})\.? {_QUARTER}",
    r"(?P<part>mar|jun|sep|dec)[a-z]* (?:quarter|qtr)",
    r"(?P<part>jan(?=\w*\W+(?:to )?mar)|apr(?=\w*\W+(?:to )?jun)|jul(?=\w*\W+(?:to )?sep)"
    rf"|oct(?=\w*\W+(?:to )?dec))[a-z]*(?: to | ?[–-] ?){MONTH}",
)
_FORMS: list[tuple[Frequency, str]] = [
    ("year", rf"(?:YR?)?{_YEAR}(?:\.0|[pe]| M13| annual)?"),
    *(("quarter", rf"{_YEAR}[ ,:/-]*{quarter}") for quarter in _QUARTERS),
    *(("quarter", rf"{quarter}(?: of |[ ,/-]*){_YEAR}") for quarter in _QUARTERS),
    ("quarter", rf"{_YEAR}[ -]?[TK](?P<part>[1-4])"),
    ("quarter", rf"[TK](?P<part>[1-4])[ -]{_YEAR}"),
    ("month", rf"{_YEAR}(?:[ _-]?MM?|[ /_-])(?P<part>0?[1-9]|1[0-2])"),
    ("month", rf"M(?P<part>0?[1-9]|1[0-2])[ /-]{_YEAR}"),
    ("month", rf"{_YEAR}\.?(?P<part>0[1-9]|1[0-2])"),
    ("month", rf"(?P<part>0?[1-9]|1[0-2])[/-]{_YEAR}"),
    ("month", rf"(?P<part>0[1-9]|1[0-2])\.{_YEAR}"),
    ("month", rf"{_YEAR}[ -]?(?P<part>{MONTH})"),
    ("month", rf"(?P<part>{MONTH})\.?[ ,-]*{_YEAR}"),
]
_PATTERNS = [(frequency, re.compile(form, re.IGNORECASE)) for frequency, form in _FORMS]
_NUMBERED_PART = re.compile(
    rf"{_YEAR}(?:(?:[ ./-]?|KW)(?P<part>0?[1-9]|1[0-2])|[ ./-](?P<numeral>I{{1,3}}|IV))"
)
_SHORT_YEAR = re.compile(
    rf"(?P<part>{MONTH}|Q[1-4](?!\d)|[1-4]Q)[ /-]?['’]?(?P<year>\d\d)", re.IGNORECASE
)
_FISCAL = re.compile(rf"(?:FY ?)?{_YEAR}(?:(?: to |[/–-])(?:19|20)?)?(?P<next>\d\d)")
_DATE = re.compile(
    rf"(?:\d{{1,4}}[./-]\d{{1,2}}[./-]\d{{1,4}}|\d{{1,2}}[ -]{MONTH}[ ,-]+\d{{2,4}}"
    r"|(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:01|2[89]|3[01])"
    rf"|{MONTH} \d{{1,2}},? \d{{4}})(?:[T ]\d\d?:[\d:.]+Z?(?: [AP]M)?)?",
    re.IGNORECASE,
)
PART_OF_A_YEAR = re.compile(
    "|".join([MONTH, "M(?:0[1-9]|1[0-3])", "annual", *_QUARTERS]).replace("?P<part>", "?:"),
    re.IGNORECASE,
)


class Number(NamedTuple):
    value: float
    sign: str
    """The currency or per cent sign that it carries, if any."""
    word: str
    """The letters after it: a scale, a unit or a flag."""
    scale: float | None
    """The size that the word stands for, if it is a scale such as "bn"."""
    is_bracketed: bool

    @property
    def unit(self) -> str:
        """The unit that the cell itself gives: its sign, or a physical unit such as "kg"."""
        # One letter is more often a flag or a scale.
        is_physical = len(self.word) > 1 and not self.scale and unit_named(self.word)
        return self.sign or (self.word if is_physical else "")

    def in_unit(self, unit: Unit) -> float:
        """Return the value in its series' unit, so that $1.2bn is 1200 under "$ millions"."""
        own = unit.name and self.word and unit_named(self.word)
        # Under "tonnes", 5m is five million of them. Under "km" it is five metres.
        if own and (converted := convert(self.value, own, unit_named(unit.name))) is not None:
            return float(f"{converted / unit.scale:.12g}")
        return float(f"{self.value * self.scale / unit.scale:.15g}") if self.scale else self.value


def is_blank(cell: str) -> bool:
    return bool(_BLANK.fullmatch(cell.strip()))


def is_missing(cell: str) -> bool:
    """Return whether a value's cell holds a mark in place of a number. A label may look alike."""
    return is_blank(cell) or bool(_MISSING.fullmatch(cell.strip()))


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def decimal_mark(cells: Collection[str], delimiter: str | None) -> str:
    """Infer whether the cells use a point or a comma for decimals.

    If every number is ambiguous, as 1.234 is, a file delimited by semicolons raises BadInput, and
    any other is taken to use a point.
    """
    digits = [match["digits"] for cell in cells if (match := _NUMBER.fullmatch(cell.strip()))]
    marked = [number for number in digits if "." in number or "," in number]
    for number in marked:
        *before, last = re.findall(r"[.,]", number)
        if before:
            if last != before[-1]:
                return str(last)
            # A mark that is repeated separates thousands, so the other mark is for decimals.
            return "." if last == "," else ","
        if not re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", number):
            return str(last)
    if marked and delimiter == ";":
        raise BadInput(
            f"{marked[0]} could be in thousands or have decimals: give the decimal mark (--decimal)"
        )
    return "."


def numbers_in(cells: Collection[str], decimal: str) -> dict[str, Number]:
    """Map each cell that holds a number to it. Flags such as "p" for provisional are ignored.

    The cells are read together, since only the others show whether 1.2b is billions or flagged.
    """
    matches = [match for cell in cells if (match := _NUMBER.fullmatch(cell.strip()))]
    words = {(match["word"] or "").lower() for match in matches}
    are_scaled = not words.isdisjoint(SCALE_WORDS) or (
        words == {"b"} and not any(match["gap"] for match in matches)
    )
    numbers = {match.string: _number(match, decimal, are_scaled) for match in matches}
    return {cell: number for cell in cells if (number := numbers.get(cell.strip()))}


def _number(match: re.Match[str], decimal: str, are_scaled: bool) -> Number | None:
    whole, _, fraction = re.sub(r"['’\s]", "", match["digits"]).partition(decimal)
    head, *groups = re.split(r"[.,]", whole)
    digits = head + "".join(groups)
    try:
        value = float(f"{digits}.{fraction}" if fraction else digits)
    except ValueError:
        return None
    if (groups and len(groups[-1]) != 3) or value == float("inf"):
        return None
    sign = "".join(re.findall("[%$£€¥₹]|USD|GBP|EUR", match.string)[:1])
    sign = _SIGNS.get(sign, sign)
    word = "" if match["word"] in _SIGNS else match["word"] or ""
    scale = SCALE_WORDS.get(word.lower()) or SCALE_WORDS.get(word.lower().removesuffix("s"))
    if sign or are_scaled:
        scale = scale or _SCALES_OR_NOT.get(word.lower())
    is_negative = not set(match["before"]).isdisjoint("-−–")
    is_bracketed = "(" in match["before"] and not is_negative and value != 0
    return Number(-value if is_negative else value, sign, word, scale, is_bracketed)


def meaning_of_brackets(
    numbers: Collection[Number], remarks: Collection[str], subject: str
) -> Brackets | None:
    """Tell whether (6450) is an accountant's negative or a statistician's uncertain figure.

    `remarks` are the lines above and below the table, and `subject` its title and labels. Returns
    None if nothing shows which.
    """
    legend = " ".join(remark for remark in remarks if _BRACKETS_NAMED.search(remark))
    is_negative, is_uncertain = bool(_NEGATIVE.search(legend)), bool(_UNCERTAIN.search(legend))
    if is_negative != is_uncertain:
        return "negative" if is_negative else "positive"
    if any(number.value < 0 for number in numbers):
        return "positive"
    return "negative" if _ACCOUNTS.search(subject) and not legend else None


def is_period(cell: str) -> bool:
    bare = _without_note(cell)
    is_dated = _DATE.fullmatch(bare) or _SHORT_YEAR.fullmatch(bare)
    return bool(is_dated or _plain_period(bare) or _fiscal_year(bare))


def periods_of(cells: Collection[str]) -> dict[str, Period]:
    """Map each cell that names a period to that period. Raises BadInput.

    The cells are read together, in the table's order, since only the other cells show whether
    2011-12 is a month or a fiscal year.
    """
    bare = {cell: _without_note(cell) for cell in cells}
    dashed = [text for text in bare.values() if _FISCAL.fullmatch(text)]
    are_fiscal = all(map(_fiscal_year, dashed))
    texts = list(dict.fromkeys(bare.values()))
    dated = _dates([text for text in texts if _DATE.fullmatch(text)]) | _in_short_years(texts)
    found = {
        cell: dated.get(text) or (are_fiscal and _fiscal_year(text)) or _plain_period(text)
        for cell, text in bare.items()
    }
    return {cell: period for cell, period in found.items() if period}


def _without_note(cell: str) -> str:
    return _NOTE.sub("", " ".join(cell[:80].split()))


def _plain_period(text: str) -> Period | None:
    for frequency, pattern in _PATTERNS:
        if match := pattern.fullmatch(text):
            part = match.groupdict().get("part") or "1"
            return Period.of(frequency, int(match["year"]), _part_number(part.lower(), frequency))
    return None


def _part_number(part: str, frequency: Frequency) -> int:
    if part.isdigit():
        return int(part)
    if part in _ORDINALS + _NUMERALS:
        return (_ORDINALS + _NUMERALS).index(part) % 4 + 1
    return month_named(part) if frequency == "month" else ceil(month_named(part) / 3)


def _fiscal_year(text: str) -> Period | None:
    match = _FISCAL.fullmatch(text)
    is_one_year = match and (int(match["year"]) + 1) % 100 == int(match["next"])
    return Period("fiscal year", int(match["year"])) if match and is_one_year else None


def _in_short_years(texts: list[str]) -> dict[str, Period]:
    """Map Jan-23 and 1Q23 to periods. Raises BadInput if Jan-23 could be the 23rd of January.

    It is no day if the month changes from each cell to the next.
    """
    found = {}
    for match in filter(None, map(_SHORT_YEAR.fullmatch, texts)):
        year = FIRST_SHORT_YEAR + (int(match["year"]) - FIRST_SHORT_YEAR) % 100
        if period := _plain_period(f"{match['part']} {year}"):
            found[match.string] = period
    months = [text for text, period in found.items() if period.frequency == "month"]
    if len(months) == 1 or any(month_named(a) == month_named(b) for a, b in pairwise(months)):
        raise BadInput(f"{months[0]} could be a month or a day: write its year in full")
    return found


def _dates(texts: list[str]) -> dict[str, Period]:
    """Map dates to periods, trying month first and then day first. Raises BadInput.

    A series has at most one date in a month, which shows whether 01/02/2024 is in January or in
    February.
    """
    for is_day_first in (False, True) if texts else ():
        with suppress(ValueError, OverflowError):
            days = [
                parser.parse(text, dayfirst=is_day_first and not text[:4].isdigit()).date()
                for text in texts
            ]
            if len({(day.year, day.month) for day in days}) == len(set(days)):
                frequency = _frequency(days)
                return {
                    written: Period.around(frequency, parsed)
                    for written, parsed in zip(texts, days, strict=True)
                }
    if texts:
        raise BadInput(
            f"its dates, such as {texts[0]}, are not one for each month, quarter or year: "
            "export it by the month"
        )
    return {}


def _frequency(days: list[date]) -> Frequency:
    months = {day.month for day in days}
    is_quarterly = len({month % 3 for month in months}) == 1
    return "year" if len(months) == 1 else "quarter" if is_quarterly else "month"


def as_quarters(cells: Collection[str]) -> dict[str, str]:
    """Spell out the cells of a column named "Quarter" that would be read as months, or not at all.

    Codes such as 20231 and 2023-01 count quarters, unless one is above 4: then they are months.
    """
    codes = [code for cell in cells if (code := _NUMBERED_PART.fullmatch(cell.strip()))]
    parts = [_part_number((code["part"] or code["numeral"]).lower(), "quarter") for code in codes]
    months = 3 if max(parts, default=0) > 4 else 1
    return {
        code.string: f"{code['year']} Q{ceil(part / months)}"
        for code, part in zip(codes, parts, strict=True)
    }
