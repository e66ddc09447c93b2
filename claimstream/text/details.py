"""Finds the details of a parsed sentence that code can compare: figures, days and names."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from claimstream.text.grammar import is_name
from claimstream.text.names import MONTHS, TITLES, WEEKDAYS
from claimstream.text.numbers.amounts import counting
from claimstream.text.numbers.figures import Figure
from claimstream.text.numbers.numerals import scale_of
from claimstream.text.numbers.quantities import quantities
from claimstream.text.periods import DAY_OF_YEAR
from claimstream.text.sentences import Span
from claimstream.text.words import FUNCTION_WORDS, WORD, fold, stem

if TYPE_CHECKING:
    from spacy.tokens import Doc

Kind = Literal["figure", "tally", "ordinal", "decade", "year", "date", "weekday", "name", "word"]

NEGATION = "not"
"""The sort of a "not" or a "never". Its key is the word that it denies."""

_SORTS = {
    "PERSON": "person", "GPE": "place", "LOC": "place", "FAC": "place", "NORP": "group",
    "ORG": "body", "WORK_OF_ART": "body", "EVENT": "body", "LAW": "body", "PRODUCT": "body",
}  # fmt: skip
# A vote or a score. With the smaller number first, it would be a range.
_TALLY = re.compile(
    r"(?<![\d,.$£€-])(\d{1,3})(?:[-–]|[- ]to[- ])(\d{1,3})\b(?![,.]\d|-\d| ?%| per)"
)
_VAGUE = re.compile(
    r"(?i)\b(?:(tens|hundreds) of )?(dozen|hundred|thousand|million|billion)s(?= of\b)"
)
# A length of time, as in "within a day" or "a year ago", but not the "a day" of a rate.
_ONE_PERIOD = re.compile(
    r"(?:(?<=\bwithin )|(?<=\bfor ))an? (hour|day|week|month|year)\b"
    r"|\ban? (hour|day|week|month|year)(?= (?:after|before|ago|later|earlier)\b)"
)
_NUMBERED: dict[Kind, re.Pattern[str]] = {
    "ordinal": re.compile(r"\b(\d+)(?:st|nd|rd|th)\b"),
    "decade": re.compile(r"\b((?:1\d|20)?\d0)s\b"),
    "year": re.compile(r"(?<![$£€,.\d])\b((?:1[5-9]|20)\d\d)\b(?![,.]\d)"),
}


@dataclass(frozen=True)
class Detail:
    kind: Kind
    span: Span
    key: tuple[str, ...] = ()
    """A name's words without its titles, a date's month and day, or a number."""
    sort: str = ""
    """Only details of one kind and sort can stand for each other: "person", "$", "percent"…"""
    figure: Figure | None = None


def details(sentence: Doc, people: Container[str]) -> list[Detail]:
    """Return the sentence's details in order, none overlapping another.

    `people` are the surnames that the text has introduced.
    """
    text = sentence.text
    amounts = [
        Detail("figure", Span(amount.start, amount.end), sort=amount.kind, figure=amount)
        for amount in quantities(text, counting(sentence))
        if amount.kind != "tally"
    ]
    amounts += [_vague(match) for match in _VAGUE.finditer(text)]
    amounts += [_one_period(match) for match in _ONE_PERIOD.finditer(text)]
    numbered = [
        Detail(kind, Span(*match.span()), (match[1],))
        for kind, pattern in _NUMBERED.items()
        for match in pattern.finditer(text)
    ]
    tallies = [
        Detail("tally", Span(*match.span()), match.groups())
        for match in _TALLY.finditer(text)
        if int(match[1]) > int(match[2])
    ]
    kept: list[Detail] = []
    for detail in [*_days(sentence), *tallies, *amounts, *numbered, *_names(sentence, people)]:
        if not any(detail.span.overlaps(other.span) for other in kept):
            kept.append(detail)
    return sorted(kept, key=lambda detail: detail.span)


def content_words(sentence: Doc, taken: list[Detail]) -> list[Detail]:
    """Return the words outside the `taken` details on which a sentence's meaning can turn."""
    found = []
    for word in sentence:
        span = Span(word.idx, word.idx + len(word))
        if word.dep_ == "neg":
            found.append(Detail("word", span, (stem(word.head.lemma_),), NEGATION))
        elif word.pos_ in ("VERB", "ADJ", "ADV", "NOUN") and word.lower_ not in FUNCTION_WORDS:
            found.append(Detail("word", span, (stem(word.lemma_),), word.pos_))
        elif word.lower_ in ("before", "after", "against", "without"):
            found.append(Detail("word", span, (word.lower_,), "VERB"))
    return [term for term in found if not any(term.span.overlaps(detail.span) for detail in taken)]


def name_key(name: str, *, is_titled: bool = True) -> tuple[str, ...]:
    """Return a name's folded words.

    Titles are dropped only if `is_titled`, so that "General Motors" can keep its "General".
    """
    plain = re.sub(r"['’]s\b|(?<=\b[A-Z])\.(?! [A-Z][a-z])", "", name)
    words = [fold(word) for word in WORD.findall(plain) if len(word) > 1 and not word.islower()]
    return tuple(word for word in words if word != "the" and not (is_titled and word in TITLES))


def _days(sentence: Doc) -> Iterator[Detail]:
    for match in DAY_OF_YEAR.finditer(sentence.text):
        month = next(name for name in MONTHS if name[:3] in match[0])
        yield Detail("date", Span(*match.span()), (month, re.sub(r"\D", "", match[0]).lstrip("0")))
    for word in sentence:
        span = Span(word.idx, word.idx + len(word))
        if word.text in WEEKDAYS:
            yield Detail("weekday", span, (word.text,))
        elif word.text in MONTHS and word.ent_type_ == "DATE":
            yield Detail("date", span, (word.text,))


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


def _names(sentence: Doc, people: Container[str]) -> Iterator[Detail]:
    """Yield the parser's entities, and then the proper nouns that it missed."""
    named = [
        (list(entity), _SORTS[entity.label_]) for entity in sentence.ents if entity.label_ in _SORTS
    ]
    named += [
        ([word], "body")
        for word in sentence
        if word.pos_ == "PROPN"
        and not word.ent_type_
        and not (word.dep_ == "compound" and word.head.pos_ == "PROPN")
    ]
    for tokens, sort in named:
        if words := [word for word in tokens if is_name(word)]:
            span = Span(words[0].idx, words[-1].idx + len(words[-1]))
            # The parser takes many a lone word, such as a firm's name, for a person.
            is_person = words[-1].text in people or (sort == "person" and len(words) > 1)
            is_titled = is_person or sort == "person" or len(words) == 1
            if key := name_key(span.of(sentence.text), is_titled=is_titled):
                other = "body" if sort == "person" else sort
                yield Detail("name", span, key, "person" if is_person else other)
