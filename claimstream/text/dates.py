"""Reads dates as people write them, and the years, decades and centuries that a text names."""

import calendar
import math
import re
import warnings
from collections.abc import Container
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import partial

from dateutil import parser
from dateutil.relativedelta import relativedelta

from claimstream.text.names import MONTHS, WEEKDAYS
from claimstream.text.numbers.figures import Figure
from claimstream.text.references import Reference
from claimstream.text.sentences import Span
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

_COUNTS = ["a", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_STEPS = {"last": -1, "this": 0, "next": 1}

_RELATIVE = re.compile(
    r"(?<![\w'’-])"
    r"(?:(?P<link>(?i:as of|on|in|into|through|since|from"
    r"|until|by|of|before|after|for|during|than)) )?"
    r"(?<![Tt]he )(?<!his )(?<!her )(?<!its )(?<!their )(?:"
    r"(?P<day>[Yy]esterday|today|^Today|[Tt]omorrow|[Ll]ast night|[Tt]his morning)"
    r"|(?:[Ee]arlier |[Ll]ater )?(?P<step>(?i:last|this|next)) (?P<unit>week|month|year)"
    rf"|(?:(?i:nearly|almost|about|some|over|just) )?"
    rf"(?P<count>\d{{1,2}}|(?i:{'|'.join(_COUNTS)})) years? ago"
    rf"|(?P<last>[Ll]ast )?(?P<weekday>{'|'.join(WEEKDAYS)})(?!,? (?:[A-Z]|\d))"
    r"(?: (?:morning|afternoon|evening|night))?"
    rf"|(?P<month>{'|'.join(MONTHS)})(?: (?P<number>[12]\d|3[01]|[1-9])(?=[,.]|$))?"
    r"(?: (?:of )?(?P<which>last|this|next) year|(?!,? \d| of \d| [A-Z]))"
    r")(?![\w-])(?P<owns>['’]s)?"
)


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


def is_relative(text: str) -> bool:
    return any(_is_date(match) for match in _RELATIVE.finditer(text))


def relative_dates(text: str, today: date) -> list[Reference]:
    """Resolve the text's relative dates against `today`.

    A bare weekday or month is taken as the latest one, and left alone where that is unsafe.
    """
    # "Is closing on Friday" is the next one. Beside a stated year, a month belongs to that year.
    ahead = bool(
        re.search(
            r"\b(?:is|are) (?:\w+ing|due|to|\w+ to)\b|\b(?:will|would|opens|starts|begins)\b", text
        )
    )
    dated = bool(periods(text))
    found = []
    for match in _RELATIVE.finditer(text) if 100 < today.year < 9999 else ():
        bare = match["weekday"] or (match["month"] and not match["which"])
        # Neither "Orr's Monday speech" nor "this week's show" reads with a date in its place.
        owned = match["owns"] or text[: match.start()].endswith(("'s ", "’s "))
        if not _is_date(match) or owned or (bare and ahead) or (bare and match["month"] and dated):
            continue
        preposition, meaning = _date(match, today)
        start = match.end("link") + 1 if match["link"] else match.start()
        reading = meaning if match["link"] else f"{preposition} {meaning}"
        found.append(Reference(Span(start, match.end()), meaning, reading))
    return found


def latest_weekday(weekday: str, today: date) -> date:
    """Return the last such weekday up to and including today, but never before `date.min`."""
    back = (today.weekday() - WEEKDAYS.index(weekday)) % 7
    return date.fromordinal(max(1, today.toordinal() - back))


def _is_date(match: re.Match[str]) -> bool:
    """Whether the match is a date.

    May and April are also people, and "Black Friday" and "every Monday" are not dates.
    """
    if match["month"]:
        return (match["link"] or "").lower() in ("in", "since", "on", "as of") or bool(
            match["which"]
        )
    named = re.search(r"(?:[A-Z]\w+ (?<!^)|every |each )$", match.string[: match.start()])
    return bool(match["link"] or not (match["weekday"] and named))


def _date(match: re.Match[str], today: date) -> tuple[str, str]:
    if match["count"]:
        count = match["count"].lower()
        years = int(count) if count.isdigit() else _COUNTS.index(count) + 1
        return "in", f"about {today.year - years}"
    if match["month"]:
        month = MONTHS.index(match["month"]) + 1
        if match["which"]:
            year = today.year + _STEPS[match["which"]]
        else:
            year = today.year - 1 if month > today.month else today.year
        return "in", " ".join(filter(None, [match["number"], match["month"], str(year)]))
    if match["unit"]:
        step = _STEPS[match["step"].lower()]
        if match["unit"] == "week":
            return "in", f"the week of {_day(today + timedelta(7 * step - today.weekday()))}"
        month_start = today + relativedelta(months=step)
        in_month = f"{MONTHS[month_start.month - 1]} {month_start.year}"
        return "in", in_month if match["unit"] == "month" else str(today.year + step)
    if match["weekday"]:
        until = today - timedelta(1) if match["last"] else today
        return "on", _day(latest_weekday(match["weekday"], until))
    ahead = {"yesterday": -1, "last night": -1, "tomorrow": 1}.get(match["day"].lower(), 0)
    return "on", _day(today + timedelta(ahead))


def _day(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1]} {day.year}"
