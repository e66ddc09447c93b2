"""Finds the details of a parsed sentence that code can compare: figures, days and names."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from claimstream.text.names import MONTHS, WEEKDAYS
from claimstream.text.numbers.amounts import counting, with_lists_joined
from claimstream.text.numbers.figures import Figure
from claimstream.text.numbers.numerals import scale_of
from claimstream.text.numbers.quantities import quantities
from claimstream.text.periods import DAY_OF_YEAR, periods
from claimstream.text.proper_names import Name
from claimstream.text.sentences import Span

if TYPE_CHECKING:
    from spacy.tokens import Doc

Kind = Literal["figure", "tally", "ordinal", "years", "date", "weekday", "name"]

_ISO_DAY = re.compile(r"\b(?:1\d|20)\d\d-((0[1-9]|1[0-2])-([0-3]\d))\b")
_VAGUE = re.compile(
    r"(?i)\b(?:(tens|hundreds) of )?(dozen|hundred|thousand|million|billion)s(?= of\b)"
)
# A length of time, as in "within a day" or "a year ago", but not the "a day" of a rate.
_ONE_PERIOD = re.compile(
    r"(?:(?<=\bwithin )|(?<=\bfor ))an? (hour|day|week|month|year)\b"
    r"|\ban? (hour|day|week|month|year)(?= (?:after|before|ago|later|earlier)\b)"
)
# "First" and "second" are left to the model, since they are mostly not numbers.
_ORDINALS = ("third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh")
_ORDINAL = re.compile(rf"\b(?:(\d+)(?:st|nd|rd|th)|{'|'.join(_ORDINALS)})\b")
_AGE_RANGE = re.compile(r"\b(?:his|her|their) (?:(?:early|mid|late)[ -])?(([1-9]0)['’]?s)\b")


@dataclass(frozen=True)
class Detail:
    kind: Kind
    span: Span
    key: tuple[str, ...] = ()
    """A name's words without its titles, a date's month and day, or a number."""
    sort: str = ""
    """Only details of one kind and sort can stand for each other: "person", "$", "percent"…"""
    figure: Figure | None = None


def details(sentence: Doc, names: list[Name], people: Container[str]) -> list[Detail]:
    """Return the sentence's details in order, none overlapping another.

    `people` are the surnames that the text has introduced.
    """
    text = sentence.text
    counts = counting(sentence)
    found = with_lists_joined(quantities(text, counts), text)
    amounts = [_age_range(match) for match in _AGE_RANGE.finditer(text)]
    amounts += [
        Detail("figure", Span(amount.start, amount.end), sort=amount.kind, figure=amount)
        for amount in found
        if amount.kind != "tally"
    ]
    amounts += [_vague(match) for match in _VAGUE.finditer(text)]
    amounts += [_one_period(match) for match in _ONE_PERIOD.finditer(text)]
    years = [_years(period, text) for period in periods(text, counts)]
    ordinals = [
        Detail("ordinal", Span(*match.span()), (match[1] or str(_ORDINALS.index(match[0]) + 3),))
        for match in _ORDINAL.finditer(text)
    ]
    tallies = [
        Detail("tally", Span(one.start, one.end), (f"{one.high:g}", f"{one.low:g}"))
        for one in found
        if one.kind == "tally"
    ]
    kept: list[Detail] = []
    named = [_name(name, sentence, people) for name in names]
    for detail in [*_days(sentence), *tallies, *amounts, *years, *ordinals, *named]:
        if not any(detail.span.overlaps(other.span) for other in kept):
            kept.append(detail)
    return sorted(kept, key=lambda detail: detail.span)


def _days(sentence: Doc) -> Iterator[Detail]:
    for match in DAY_OF_YEAR.finditer(sentence.text):
        month = next(name for name in MONTHS if name[:3] in match[0])
        yield Detail("date", Span(*match.span()), (month, re.sub(r"\D", "", match[0]).lstrip("0")))
    for match in _ISO_DAY.finditer(sentence.text):
        yield Detail("date", Span(*match.span(1)), (MONTHS[int(match[2]) - 1], str(int(match[3]))))
    for word in sentence:
        span = Span(word.idx, word.idx + len(word))
        if word.text in WEEKDAYS:
            yield Detail("weekday", span, (word.text,))
        elif word.text in MONTHS and word.ent_type_ == "DATE":
            yield Detail("date", span, (word.text,))


def _years(period: Figure, text: str) -> Detail:
    """Return a year, decade or century. A full date's day and month are another detail."""
    written = text[period.start : period.end]
    year = re.search(r"\d{4}", written)
    if year and period.high - period.low < 31:
        period = periods(year[0])[0].moved(period.start + year.start())
    words = re.sub("^(?i:in|on|by|since|until) ", "", text[period.start : period.end])
    return Detail("years", Span(period.end - len(words), period.end), figure=period)


def _age_range(match: re.Match[str]) -> Detail:
    least = int(match[2])
    figure = Figure(*match.span(1), "count", least, least + 9)
    return Detail("figure", Span(*match.span(1)), sort="count", figure=figure)


def _vague(match: re.Match[str]) -> Detail:
    least = scale_of(match[2]) * {"tens": 10, "hundreds": 100}.get((match[1] or "").lower(), 1)
    figure = Figure(
        *match.span(), "count", least, least * (10 if match[1] else 20 if least < 1000 else 999)
    )
    return Detail("figure", Span(*match.span()), sort="count", figure=figure)


def _one_period(match: re.Match[str]) -> Detail:
    """Read "a year" more narrowly than "1 year", whose rounding would take in six months."""
    (length,) = quantities(f"1 {match[1] or match[2]}")
    slack = (length.high - length.low) / 4
    narrower = replace(length, low=length.low + slack, high=length.high - slack)
    return Detail("figure", Span(*match.span()), sort=length.kind, figure=narrower)


def _name(name: Name, sentence: Doc, people: Container[str]) -> Detail:
    """The parser takes many a lone word, such as a firm's name, for a person."""
    is_known = name.span.of(sentence.text).split()[-1] in people
    is_person = is_known or (name.sort == "person" and len(name.key) > 1)
    other = "body" if name.sort == "person" else name.sort
    return Detail("name", name.span, name.key, "person" if is_person else other)
