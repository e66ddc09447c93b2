"""Finds the dates, years, decades and centuries in a text, as ranges of days."""

import calendar
import math
import re
from collections.abc import Container
from datetime import date

from claimstream.text.names import MONTHS
from claimstream.text.numbers.figures import Figure
from claimstream.text.words import any_of

_MONTH = rf"(?:{'|'.join(f'{month}|{month[:3]}' for month in MONTHS)}|Sept)\b\.?"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?"
_YEAR = r"(?:1\d|20)\d\d"
_BOUND = any_of("before, prior to, earlier than, after, later than, since, by, until, in, on")

_PERIOD = re.compile(
    rf"""(?<![\w$£€.,/-])(?:(?P<bound>(?i:{_BOUND.replace(" ", "[ ]")}))\s+)?(?:
        (?P<iso>{_YEAR}-\d\d-\d\d)
      | (?:(?P<day>{_DAY})\s+(?:of\s+)?)?(?P<month>{_MONTH})(?:\s+(?P<later_day>{_DAY}))?
        ,?\s+(?:of\s+)?(?P<month_year>{_YEAR})
      | (?:the\s+)?(?:(?:early|mid|late)[ -])?
        (?:(?P<decade>{_YEAR})['’]?s|(?P<century>[12]?\d)(?:st|nd|rd|th)[ -]century)
      | (?:(?i:from|between)\s+(?P<first>{_YEAR})\s+(?:to|and|until|through)\s+
           |(?P<dashed>{_YEAR})\s?(?:--?|[–/])\s?)(?P<last>{_YEAR}|\d\d)
      | (?P<year>{_YEAR})(?(bound)|(?![/=]))
    )(?![\w%]|[.,]\d)""",
    re.VERBOSE,
)
DAY_OF_YEAR = re.compile(rf"\b(?:{_DAY}\s+(?:of\s+)?{_MONTH}|{_MONTH}\s+{_DAY}\b)")


def periods(text: str, counts: Container[int] = ()) -> list[Figure]:
    """Return the periods in the text, as ranges of day ordinals.

    `counts` holds the offsets of the numbers that count something, and so are not years.
    """
    found = []
    for match in _PERIOD.finditer(text):
        if match.start("year") in counts:
            continue
        try:
            first, last = _days(match)
        except ValueError:  # such as 31 June
            continue
        found.append(Figure(*match.span(), "date", *_bounded(match["bound"], first, last)))
    return found


def leading_up_to(day: date, days: int) -> Figure:
    return Figure(0, 0, "date", day.toordinal() - days, day.toordinal())


def _days(match: re.Match[str]) -> tuple[date, date]:
    if match["iso"]:
        return (date.fromisoformat(match["iso"]),) * 2
    if match["month"]:
        year = int(match["month_year"])
        month = [name[:3] for name in MONTHS].index(match["month"][:3]) + 1
        if day := match["day"] or match["later_day"]:
            return (date(year, month, int(day.rstrip("stndrh"))),) * 2
        return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])
    if match["decade"]:
        first = int(match["decade"])
        last = first + (99 if first % 100 == 0 and first < 2000 else 9)
    elif match["century"]:
        last = int(match["century"]) * 100
        first = max(1, last - 100)
    elif match["last"]:
        opening = match["first"] or match["dashed"]
        first = int(opening)
        last = int(opening[: 4 - len(match["last"])] + match["last"])
        # 1999-00 ends in 2000, but 2007-06 is a month.
        last = last if last >= first else last + 100 if last + 100 - first <= 10 else first
    else:
        first = last = int(match["year"])
    return date(first, 1, 1), date(last, 12, 31)


def _bounded(bound: str | None, first: date, last: date) -> tuple[float, float]:
    match (bound or "").lower():
        case "before" | "prior to" | "earlier than":
            return -math.inf, first.toordinal() - 1
        case "after" | "later than":
            return last.toordinal() + 1, math.inf
    return first.toordinal(), last.toordinal()
