"""Finds the details of a parsed sentence that code can compare: figures, days and names."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from claimstream.text.dates import DAY_OF_YEAR, periods
from claimstream.text.grammar import is_name
from claimstream.text.names import (
    MONTHS,
    TITLES,
    WEEKDAYS,
    Key,
    same_name,
    same_word,
    with_countries_as_one_word,
)
from claimstream.text.numbers.amounts import counting, with_lists_joined
from claimstream.text.numbers.figures import Figure, scale_of
from claimstream.text.numbers.quantities import quantities
from claimstream.text.sentences import Span
from claimstream.text.words import FUNCTION_WORDS, WORD, fold, stem

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

Mention = Literal["named", "namesake", "absent"]

_SORTS = {"PERSON": "person", "GPE": "place", "LOC": "place", "NORP": "group", "LANGUAGE": "group"}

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
class Name:
    span: Span
    key: Key
    sort: str
    """One of "person", "place", "group" (as in "Kenyan" and "Democrats") and "body"."""
    is_setting: bool = False
    """The name says where something happens: "in Ohio"."""


def proper_names(sentence: Doc) -> list[Name]:
    found = []
    for run in _runs(sentence):
        # The parser knows "Fla." for "Florida", and "Mt." for "Mount".
        written = (word.norm_ if word.text.endswith(".") else word.text for word in run)
        words = WORD.findall(fold(" ".join(written)).replace(".", ""))
        key = tuple(word for word in words if len(word) > 1 or word.isdigit())
        last = run[-1]
        span = Span(run[0].idx, last.idx + len(last))
        # The parser takes a new name such as "Stavely" for an adverb, and so for no object.
        is_setting = last.dep_ in ("pobj", "pcomp") and last.head.lower_ in ("in", "at", "across")
        if key:
            found.append(Name(span, key, _SORTS.get(last.ent_type_, "body"), is_setting))
    return found


def mention(name: Key, text: str, names: Sequence[Key]) -> Mention:
    """Say whether the text, whose own names are `names`, uses this name.

    A namesake shares only a part of the name: Jane Orr for John Orr.
    """
    if is_spelled_in(name, text):
        return "named"
    alike = [other for other in names if same_name(name, other)]
    rivals = [other for other in names if other not in alike and _share_a_word(name, other)]
    # A bare "Orr" means whichever Orr the text has named in full.
    if any(
        len(other) >= len(name) or not any(same_name(other, rival) for rival in rivals)
        for other in alike
    ):
        return "named"
    return "namesake" if rivals else "absent"


def is_spelled_in(name: Key, text: str) -> bool:
    """Whether the name's words occur in the text in any case, though "us" does not spell "US"."""
    words = [word for word in WORD.findall(text) if word not in FUNCTION_WORDS]
    return f" {' '.join(map(stem, name))} " in f" {' '.join(map(stem, words))} "


def _share_a_word(name: Key, other: Key) -> bool:
    ours, theirs = map(with_countries_as_one_word, (name, other))
    return any(same_word(word, rival) for word in ours for rival in theirs)


def _runs(sentence: Doc) -> Iterator[list[Token]]:
    """Yield the words of each name.

    A title parts two names, as does the end of a place or a group: "Kenyan President Ruto".
    """
    run: list[Token] = []
    for word in sentence:
        previous = run[-1] if run else None
        if word.text == "-" and not word.whitespace_:
            continue
        is_numbered = previous is not None and _is_number_in_name(word, previous)
        is_part = is_numbered or _is_part_of_a_name(word)
        opens = word.ent_iob_ == "B" and previous is not None and previous.ent_type_ in _SORTS
        if run and (not is_part or opens):
            yield run
            run = []
        if is_part:
            run.append(word)
    if run:
        yield run


def _is_part_of_a_name(word: Token) -> bool:
    is_ordinary = word.lower_ in FUNCTION_WORDS and not word.text.isupper()
    is_title = word.lower_.rstrip(".") in TITLES and word.ent_type_ != "ORG"
    return is_name(word) and not is_ordinary and not is_title and word.ent_type_ != "DATE"


def _is_number_in_name(word: Token, name: Token) -> bool:
    """Whether the word is a number in the name, as in "Apollo 11" but not "gave Orr 11 days"."""
    is_score = word.doc.text[word.idx + len(word) :].startswith(("-", "–"))
    is_short = word.is_digit and len(word) <= 3
    return is_short and word.head.i <= name.i and word.dep_ != "dobj" and not is_score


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
