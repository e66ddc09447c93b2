"""Says which dates "yesterday" and "last year" are."""

import re
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from claimstream.text.names import MONTHS, WEEKDAYS
from claimstream.text.periods import periods
from claimstream.text.references import Reference
from claimstream.text.sentences import Span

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
