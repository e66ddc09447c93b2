"""Reads dates as people write them, and refuses to guess."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from dateutil import parser

# A text is parsed with both defaults. If the results differ, it lacks a year, a month or a day.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
_YEAR_FIRST = re.compile(r"\d{4}")
_DOTTED = re.compile(r"\d{1,2}\.\s?\d{1,2}\.\s?\d{4}")
_DAY_MONTH_YEAR = re.compile(
    r"(?:[^\W\d][\w.-]*,? )?(\d{1,2})(?:\.|er|º)? (?:de )?([^\W\d]+)\.? (?:de )?(\d{4}.*)"
)
# How each month's name starts in German, French, Portuguese, Spanish, Italian and Dutch.
_MONTHS = {
    "Jan": "jan|jän|ene|gen", "Feb": "feb|f[eé]v", "Mar": "m[aä]r|mrt|maa|mrz", "Apr": "a[pvb]r",
    "May": "ma[iyg]|mei", "Jun": "jun|juin|giu", "Jul": "jul|juil|lug", "Aug": "aug|ao[uû]|ago",
    "Sep": "se[pt]", "Oct": "o[ckut]t", "Nov": "nov", "Dec": "d[eé][cz]|dic",
}  # fmt: skip
# Zone names by hours ahead of UTC, since dateutil knows only those of the machine's own zone.
_ZONE_NAMES = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "CST MDT", -5: "EST CDT COT",
    -4: "EDT AST", -3.5: "NST", -3: "ADT BRT ART", -2.5: "NDT", 0: "UT WET",
    1: "BST CET WEST WAT MEZ", 2: "CEST EET SAST CAT MESZ", 3: "EEST MSK EAT IDT TRT", 4: "GST",
    5: "PKT", 5.5: "IST", 5.75: "NPT", 7: "WIB ICT", 8: "AWST HKT SGT MYT PHT", 9: "JST KST",
    9.5: "ACST", 10: "AEST", 10.5: "ACDT", 11: "AEDT", 12: "NZST", 13: "NZDT",
}  # fmt: skip
_ZONES = {name: hours for hours, names in _ZONE_NAMES.items() for name in names.split()}
_LOCAL_ZONES = {
    ("ie", "IST"): 1, ("il", "IST"): 2, ("cn", "CST"): 8, ("tw", "CST"): 8, ("bd", "BST"): 6,
    ("ph", "PST"): 8, ("pk", "PST"): 5, ("sa", "AST"): 3, ("qa", "AST"): 3,
}  # fmt: skip


def parse_date(text: str, country: str = "") -> datetime:
    """Read a date, or raise a ValueError that says what to write instead.

    A time with no known zone is taken as UTC. `country` is a domain's ending, such as "ie", and
    settles a name that several zones share.
    """
    text = text.strip()
    try:
        moment = _parse(text, country)
        moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        moment.astimezone(UTC)  # raises for a time that no store can hold
    except _Ambiguous:
        raise ValueError(f"{text!r} could be day or month first: write it as YYYY-MM-DD") from None
    except (ValueError, OverflowError):
        raise ValueError(f"{text[:40]!r} is not a full date: write it as YYYY-MM-DD") from None
    return moment


def stated_date(text: object, country: str = "") -> datetime | None:
    """Read a date from a feed or a page. A bad one gives None, since the user cannot mend it."""
    with suppress(ValueError):
        return parse_date(text, country) if isinstance(text, str) else None
    return None


class _Ambiguous(ValueError):
    pass


def _in_english(text: str) -> str:
    """Translate the month in dates such as "Seg, 24 Set 2018 19:42:40" and "3. März 2020"."""
    found = _DAY_MONTH_YEAR.fullmatch(text)
    if not found:
        return text
    day, month, rest = found.groups()
    months = [name for name, local in _MONTHS.items() if re.match(local, month.lower())]
    return f"{day} {months[0]} {rest}" if months else text


def _zone(country: str, name: str | None, seconds: int | None) -> int | None:
    hours = _LOCAL_ZONES.get((country, name or ""), _ZONES.get(name or ""))
    return seconds if seconds is not None or hours is None else round(hours * 3600)


def _parse(text: str, country: str) -> datetime:
    if len(text) > 100:
        raise ValueError(text)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    text = _in_english(text)
    if re.fullmatch(r"\d{10}(\d{3})?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    # dateutil reads "GMT+2" as POSIX does, two hours behind. A browser's "(… Time)" adds nothing.
    text = re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)|\([\w ]+ Time\)$", " ", text)
    read = partial(parser.parse, text, tzinfos=partial(_zone, country))
    day_first = [False] if _YEAR_FIRST.match(text) else [True, False]
    with warnings.catch_warnings(action="ignore"):
        readings = [
            {read(default=default, dayfirst=order) for default in _DEFAULTS}
            for order in ([True] if _DOTTED.match(text) else day_first)
        ]
    if len(readings[0]) > 1:
        raise ValueError(text)
    if readings[0] != readings[-1]:
        raise _Ambiguous
    return readings[0].pop()
