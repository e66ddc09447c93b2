"""Reads dates as people write them, and refuses to guess."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from dateutil import parser

# Whatever a text leaves out is taken from these, which differ in year, month and day.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
_YEAR_FIRST = re.compile(r"\d{4}")
_DOTTED = re.compile(r"\d{1,2}\.\s?\d{1,2}\.\s?\d{4}")
_DAY_MONTH_YEAR = re.compile(
    r"(?:[^\W\d][\w.-]*,? )?(\d{1,2})(?:\.|er|º)? (?:de )?([^\W\d]+)\.? (?:de )?(\d{4}.*)"
)
# How each starts in German, French, Portuguese, Spanish, Italian and Dutch.
_MONTHS = {
    "Jan": "jan|jän|ene|gen", "Feb": "feb|f[eé]v", "Mar": "m[aä]r|mrt|maa|mrz", "Apr": "a[pvb]r",
    "May": "ma[iyg]|mei", "Jun": "jun|juin|giu", "Jul": "jul|juil|lug", "Aug": "aug|ao[uû]|ago",
    "Sep": "se[pt]", "Oct": "o[ckut]t", "Nov": "nov", "Dec": "d[eé][cz]|dic",
}  # fmt: skip


def parse_date(text: str) -> datetime:
    """A time with no zone is taken as UTC. Raises ValueError, saying what to write instead."""
    text = text.strip()
    try:
        moment = _parse(text)
        moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        moment.astimezone(UTC)  # raises for a time that no store can hold
    except _Ambiguous:
        raise ValueError(f"{text!r} could be day or month first: write it as YYYY-MM-DD") from None
    except (ValueError, OverflowError):
        raise ValueError(f"{text[:40]!r} is not a full date: write it as YYYY-MM-DD") from None
    return moment


def stated_date(text: object) -> datetime | None:
    """For feeds and pages, whose readers can do nothing about a bad date."""
    with suppress(ValueError):
        return parse_date(text) if isinstance(text, str) else None
    return None


class _Ambiguous(ValueError):
    pass


def _in_english(text: str) -> str:
    """For "Seg, 24 Set 2018 19:42:40 -0300" and "3. März 2020"."""
    found = _DAY_MONTH_YEAR.fullmatch(text)
    if not found:
        return text
    day, month, rest = found.groups()
    months = [name for name, local in _MONTHS.items() if re.match(local, month.lower())]
    # With any weekday, it can be read as an e-mail's date, which knows more zones.
    return f"Mon, {day} {months[0]} {rest}" if months else text


def _parse(text: str) -> datetime:
    if len(text) > 100:
        raise ValueError(text)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    text = _in_english(text)
    if re.fullmatch(r"\d{10}(\d{3})?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    if re.match(r"\w{3}, \d{1,2} \w{3} \d{4} \d\d:\d\d(:\d\d)? ([A-Z]{2,3}|[+-]\d{4})$", text):
        return parsedate_to_datetime(text)  # knows the American zone names
    day_first = [False] if _YEAR_FIRST.match(text) else [True, False]
    with warnings.catch_warnings(action="ignore"):
        readings = [
            {parser.parse(text, default=default, dayfirst=order) for default in _DEFAULTS}
            for order in ([True] if _DOTTED.match(text) else day_first)
        ]
    if len(readings[0]) > 1:
        raise ValueError(text)
    if readings[0] != readings[-1]:
        raise _Ambiguous
    return readings[0].pop()
