"""Reads a table's cells as periods and as numbers."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date

from dateutil import parser

from claimstream.errors import BadInput
from claimstream.rules.statistics.periods import MONTH, Frequency, Period, month_named

_YEAR = r"(?P<year>(?:1[6-9]|20)\d\d)"
_NOTE = re.compile(r"\s*(?:\[[^\]]*\]|\([^)]*\)|\*+|(?<=\d)\s[a-z]{1,2})$")
_FORMS: list[tuple[Frequency, str]] = [
    ("year", rf"(?:YR?)?{_YEAR}(?:\.0|[pe]| M13| annual)?"),
    ("quarter", rf"{_YEAR}[ :/-]?Q0?(?P<part>[1-4])"),
    ("quarter", rf"Q(?P<part>[1-4])[ /-]?{_YEAR}"),
    ("month", rf"{_YEAR}(?:[ -]?M|[ /-])(?P<part>0?[1-9]|1[0-2])"),
    ("month", rf"(?P<part>0?[1-9]|1[0-2])/{_YEAR}"),
    ("month", rf"{_YEAR}[ -]?(?P<part>{MONTH})"),
    ("month", rf"(?P<part>{MONTH})\.?[ ,-]*{_YEAR}"),
]
_FISCAL = re.compile(rf"(?:FY ?)?{_YEAR}(?: to |[/–-])(?:19|20)?(?P<next>\d\d)")
_DATE = re.compile(
    rf"(?:\d{{1,4}}[./-]\d{{1,2}}[./-]\d{{1,4}}|\d{{1,2}}[ -]{MONTH}[ ,-]+\d{{2,4}}"
    rf"|{MONTH} \d{{1,2}},? \d{{4}})(?:[T ]\d\d?:[\d:.]+Z?(?: [AP]M)?)?",
    re.IGNORECASE,
)
PART_OF_A_YEAR = re.compile(rf"{MONTH}|Q0?[1-4]|M(?:0[1-9]|1[0-3])|annual", re.IGNORECASE)

_MISSING = re.compile(
    r"|[:.…xX*–—-]{1,3}(?: ?[a-z]{1,3})?|\[\w{1,3}\]|#?n/?a|n\.a\.|nan|null", re.I
)
_NUMBER = re.compile(
    r"(?P<sign>[-−–+(]?)[$£€¥]?\s?(?P<digits>(?:\d[\d.,'’\s]{0,40})?[.,]?\d(?:e[-+]?\d{1,2})?)\)?"
    r"\s?[%€]?(?:\s?(?:[a-z]{1,3}|\([a-z\d]{1,3}\)|\[[^\]]{1,12}\]|\*+))?",
    re.IGNORECASE,
)


def is_period(cell: str) -> bool:
    bare = _without_note(cell)
    return bool(_plain_period(bare) or _fiscal_year(bare) or _DATE.fullmatch(bare))


def periods_of(cells: Collection[str]) -> dict[str, Period]:
    """Map each cell that names a period to that period. Raises BadInput.

    The cells are read together, since only the other cells show whether 2011-12 is a month or a
    fiscal year.
    """
    bare = {cell: _without_note(cell) for cell in cells}
    dashed = [text for text in bare.values() if _FISCAL.fullmatch(text)]
    are_fiscal = all(map(_fiscal_year, dashed))
    dated = _dates([text for text in dict.fromkeys(bare.values()) if _DATE.fullmatch(text)])
    found = {
        cell: dated.get(text) or (are_fiscal and _fiscal_year(text)) or _plain_period(text)
        for cell, text in bare.items()
    }
    return {cell: period for cell, period in found.items() if period}


def _without_note(cell: str) -> str:
    return _NOTE.sub("", " ".join(cell[:80].split()))


def _plain_period(text: str) -> Period | None:
    for frequency, form in _FORMS:
        if match := re.fullmatch(form, text, re.IGNORECASE):
            part = match.groupdict().get("part") or "1"
            number = int(part) if part.isdigit() else month_named(part)
            return Period.of(frequency, int(match["year"]), number)
    return None


def _fiscal_year(text: str) -> Period | None:
    match = _FISCAL.fullmatch(text)
    is_one_year = match and (int(match["year"]) + 1) % 100 == int(match["next"])
    return Period("fiscal year", int(match["year"])) if match and is_one_year else None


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


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell.strip()))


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


def number_in(cell: str, decimal: str) -> float | None:
    """Return the cell's number, or None. Flags such as "p" for provisional are ignored."""
    match = _NUMBER.fullmatch(cell.strip())
    if not match:
        return None
    whole, _, fraction = re.sub(r"['’\s]", "", match["digits"]).partition(decimal)
    head, *groups = re.split(r"[.,]", whole)
    digits = head + "".join(groups)
    try:
        value = float(f"{digits}.{fraction}" if fraction else digits)
    except ValueError:
        return None
    if groups and len(groups[-1]) != 3:
        return None
    return value if match["sign"] in ("", "+") else -value
