"""Reads which periods a claim is about, and tracks which of its words are left to parse.

Each step of parsing blanks out the words that it understood. The words that remain at the end must
name the claim's measure and places.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple, cast

from claimstream.rules.statistics.series import (
    MONTH,
    MONTHS_IN,
    Frequency,
    Period,
    Unsure,
    month_named,
)
from claimstream.rules.statistics.terms import blanked
from claimstream.text.numbers.figures import SMALL, value_of
from claimstream.text.sentences import Span
from claimstream.text.words import word_set

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
ORDINAL = rf"(?:{_ORDINALS.replace(' ', '|')}|\d{{1,3}}(?:st|nd|rd|th))"
COUNT = rf"(?:\d{{1,3}}|{SMALL})"

_YEAR = r"(?:(?:1[789]|20)\d\d(?![.,]\d|%)|(?:last|this) year)"
_UNIT = r"(?P<unit>year|quarter|month)"
_LENGTH = (
    r"(?P<bound>(?:more than|over|nearly|almost|about|just|at least) )?"
    rf"(?P<count>{COUNT} |half a |an? )?(?P<unit>year|quarter|month|decade|century)s?"
)
_STARTS = word_set("since from between on with against versus")
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120, "century": 1200}


class Unread:
    def __init__(self, text: str) -> None:
        self.whole = text
        self.text = text

    def take(self, pattern: str) -> list[re.Match[str]]:
        """Blank out and return every whole-word match of the pattern, ignoring case."""
        found = list(re.finditer(rf"(?<!\w)(?:{pattern})(?!\w)", self.text, re.IGNORECASE))
        for match in found:
            self.remove(Span(*match.span()))
        return found

    def remove(self, span: Span) -> None:
        self.text = blanked(self.text, span)

    def has(self, span: Span) -> bool:
        """Return whether no part of the span has been blanked out."""
        return span.of(self.text) == span.of(self.whole)

    def before(self, offset: int) -> str:
        """Return the original claim up to the offset, in lower case."""
        return self.whole[:offset].lower().rstrip()


class Moment(NamedTuple):
    period: Period
    edge: Literal["start", "end"] | None = None
    """Which end of the period is meant, if the claim says so, as in "the end of 2019"."""


@dataclass(frozen=True)
class Timing:
    at: Moment | None = None
    """The moment that the claim is about, or None for the latest period."""
    base: Moment | None = None
    """The moment that a change is measured from, as in "since 2019"."""
    months_back: int | None = None
    """How far back a change is measured from, where the claim gives a length of time."""
    is_roughly_back: bool = False
    is_since: bool = False
    each: Frequency | None = None
    """The step at which the claim says that something held, as in "every month"."""
    is_now: bool = False


def rank_of(ordinal: str) -> int:
    words = _ORDINALS.split()
    return words.index(ordinal.lower()) + 1 if ordinal.isalpha() else int(ordinal[:-2])


def read_timing(unread: Unread, today: date) -> Timing:
    """Read the claim's periods, and blank out their words. Raises Unsure if they are unclear."""
    if run := _run_in_a_year(unread, today):
        return run
    each, steps = _steps(unread)
    moments = sorted(_moments(unread, today))
    months_back, is_rough = (steps * MONTHS_IN[each], False) if each and steps else _length(unread)
    is_now = bool(unread.take("right now|now|today|currently|at present|these days|nowadays|still"))
    unread.take(r"over the (?:same )?period|to date|so far|as of")
    bases = [mention for mention in moments if _is_base(mention[0], unread)]
    others = [mention for mention in moments if mention not in bases]
    if len(moments) == 2 and len(bases) != 1:
        earlier, later = sorted(moments, key=lambda mention: mention[1].period.months[0])
        bases, others = [earlier], [later]
    if len(moments) > 2 or (bases and months_back):
        raise Unsure("the claim names more periods than one sum can use")
    return Timing(
        at=others[0][1] if others else None,
        base=bases[0][1] if bases else None,
        months_back=months_back,
        is_roughly_back=is_rough,
        is_since=bool(bases) and "since" in unread.before(bases[0][0].start).split()[-3:],
        each=each,
        is_now=is_now,
    )


def _is_base(span: Span, unread: Unread) -> bool:
    before = unread.before(span.start)
    link = re.sub(r"(?: (?:the|its|their))+$", "", before).rpartition(" ")[2]
    is_compared = re.search(
        r"\b(?:than|as)(?: (?:it|they|there|was|were|did|had|in|at|the))*$", before
    )
    return (
        link in _STARTS or bool(is_compared) or bool(re.search(r"\b(?:above|below) its$", before))
    )


def _moments(unread: Unread, today: date) -> Iterator[tuple[Span, Moment]]:
    def located(match: re.Match[str], period: Period) -> tuple[Span, Moment]:
        return Span(*match.span()), Moment(period)

    for match in unread.take(r"((?:19|20)\d\d)[/–-](?:19|20)?(\d\d)"):
        first, length = int(match[1]), (int(match[2]) - int(match[1])) % 100
        if length == 1:
            yield located(match, Period("fiscal year", first))
        else:
            yield from (located(match, Period("year", year)) for year in (first, first + length))
    quarter = rf"(?:the )?(?P<nth>{ORDINAL}|final|last) quarter of|Q(?P<number>[1-4])(?: of)?"
    for match in unread.take(rf"(?:{quarter}) (?P<year>{_YEAR})|(?P<first>\d{{4}}) ?Q([1-4])"):
        nth = (match["nth"] or "").lower()
        part = 4 if nth in ("final", "last") else rank_of(nth) if nth else 0
        part = part or int(match["number"] or match[5])
        yield located(
            match, Period.of("quarter", _year(match["year"] or match["first"], today), part)
        )
    years = [_year(year, today) for year in re.findall(_YEAR, unread.text, re.IGNORECASE)]
    for match in unread.take(rf"(?-i:({MONTH}))\.?(?:,? (?:of )?({_YEAR}))?"):
        month = month_named(match[1])
        most_recent = today.year - 1 if month > today.month else today.year
        # In "between January and December 2023", both months are of that year.
        implied_year = years[-1] if years else most_recent
        yield located(
            match, Period.of("month", _year(match[2], today) if match[2] else implied_year, month)
        )
    for match in unread.take(r"(?<!the )last (month|quarter)"):
        yield located(match, Period.around(cast(Frequency, match[1].lower()), today).moved(-1))
    for match in unread.take(
        rf"(?:(?:the )?(start|beginning|end|close) of )?(?<!the )({_YEAR})"
        rf"|(\d{{4}})(?= (?:level|figure))"
    ):
        edge = match[1] and ("end" if match[1].lower() in ("end", "close") else "start")
        year = Period("year", _year(match[2] or match[3], today))
        yield (
            Span(*match.span()),
            Moment(year, "end" if edge == "end" else "start" if edge else None),
        )


def _year(words: str, today: date) -> int:
    if words.isdigit():
        return int(words)
    return today.year - 1 if words.lower().startswith("last") else today.year


def _run_in_a_year(unread: Unread, today: date) -> Timing | None:
    """Read a run of periods within a year, such as "each of the last two quarters of 2023"."""
    pattern = (
        rf"(?:both|each|all)(?: of)?(?: the)? (first|last|final)? ?({COUNT}) {_UNIT}s of ({_YEAR})"
    )
    for match in unread.take(pattern):
        frequency, count = cast(Frequency, match["unit"].lower()), int(value_of(match[2]))
        parts = Period("year", _year(match[4], today)).parts(frequency)
        if 0 < count <= len(parts):
            is_first = (match[1] or "").lower() == "first"
            last = parts[count - 1] if is_first else parts[-1]
            return Timing(Moment(last), months_back=count * MONTHS_IN[frequency], each=frequency)
        raise Unsure("the claim's periods are not clear")
    return None


def _steps(unread: Unread) -> tuple[Frequency | None, int | None]:
    """Read how often something is said to have happened, and how many times in a row."""
    count = (
        rf"(?:(?:the|a) (?P<nth>{ORDINAL})|(?:each of )?(?:the (?:past|last) )?(?P<count>{COUNT}))"
    )
    for pattern in (
        rf"{count} (?:consecutive|straight|successive) {_UNIT}s?",
        rf"{count} {_UNIT}s? (?:in a row|running|straight)",
        rf"(?:each|every one) of the (?:past|last) (?P<count>{COUNT})(?P<nth>) {_UNIT}s",
    ):
        for match in unread.take(pattern):
            times = rank_of(match["nth"]) if match["nth"] else int(value_of(match["count"]))
            return cast(Frequency, match["unit"].lower()), times
    every = unread.take(rf"(?:every|each|any|a single)(?: single)? {_UNIT}")
    every += unread.take(rf"{_UNIT} (?:after|by) (?P=unit)")
    return (cast(Frequency, every[0]["unit"].lower()) if every else None), None


def _length(unread: Unread) -> tuple[int | None, bool]:
    """Read a length of time: its months, and whether a word such as "nearly" makes it rough."""
    if unread.take(r"year[- ](?:on|over)[- ]year|on the year|the (?:previous year|year before)"):
        return 12, False
    for pattern in (
        rf"{_LENGTH} (?:earlier|ago|before|previously)",
        rf"(?:in|over|for|during|within) (?:the (?:past |last |previous |space of )?)?{_LENGTH}"
        r"(?: to\b)?",
        rf"(?P<bound>)(?P<count>{COUNT})[- ](?P<unit>year|month|decade)(?= (?:high|low))",
    ):
        for match in unread.take(pattern):
            words = (match["count"] or "a").strip().lower()
            count = 1 if words == "an" else value_of(words)
            return round(count * _MONTHS_IN[match["unit"].lower()]), bool(match["bound"])
    return None, False
