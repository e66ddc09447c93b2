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
    bare = _bare(cell)
    return bool(_plain_period(bare) or _fiscal_year(bare) or _DATE.fullmatch(bare))


def periods_of(cells: Collection[str]) -> dict[str, Period]:
    """Read together, since only the others show whether 2011-12 is a month. Raises BadInput."""
    bare = {cell: _bare(cell) for cell in cells}
    dashed = [text for text in bare.values() if _FISCAL.fullmatch(text)]
    are_fiscal = all(map(_fiscal_year, dashed))
    dated = _dates([text for text in dict.fromkeys(bare.values()) if _DATE.fullmatch(text)])
    found = {
        cell: dated.get(text) or (are_fiscal and _fiscal_year(text)) or _plain_period(text)
        for cell, text in bare.items()
    }
    return {cell: period for cell, period in found.items() if period}


def _bare(cell: str) -> str:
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
    """A series has one date a month at most, which tells 01/02/2024 from 02/01/2024."""
    for is_day_first in (False, True) if texts else ():
        with suppress(ValueError, OverflowError):
            days = [
                parser.parse(text, dayfirst=is_day_first and not text[:4].isdigit()).date()
                for text in texts
            ]
            if len({(day.year, day.month) for day in days}) == len(set(days)):
                frequency = _frequency(days)
                return {t: Period.around(frequency, d) for t, d in zip(texts, days, strict=True)}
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
    """Raises BadInput where 1.234 could be either."""
    digits = [match["digits"] for cell in cells if (match := _NUMBER.fullmatch(cell.strip()))]
    marked = [number for number in digits if "." in number or "," in number]
    for number in marked:
        *before, last = re.findall(r"[.,]", number)
        if before:
            return last if last != before[-1] else ",."[last == ","]
        if not re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", number):
            return str(last)
    if marked and delimiter == ";":
        raise BadInput(
            f"{marked[0]} could be in thousands or have decimals: give the decimal mark (--decimal)"
        )
    return "."


def number_in(cell: str, decimal: str) -> float | None:
    """None for what is no number. Flags such as "p" for provisional are passed over."""
    match = _NUMBER.fullmatch(cell.strip())
    if not match:
        return None
    whole, _, fraction = re.sub(r"['’\s]", "", match["digits"]).partition(decimal)
    head, *groups = re.split(r"[.,]", whole)
    try:
        value = float(f"{head}{''.join(groups)}{'.' * bool(fraction)}{fraction}")
    except ValueError:
        return None
    if groups and len(groups[-1]) != 3:
        return None
    return value if match["sign"] in ("", "+") else -value
