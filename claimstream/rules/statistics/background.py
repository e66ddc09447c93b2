"""For a claim that no table settles whole: the parts to try alone, and a series to show."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import pairwise, takewhile
from typing import NamedTuple

from claimstream.rules.statistics import cells, matching, places, terms
from claimstream.rules.statistics.cells import Cell, value_and_period
from claimstream.rules.statistics.question import MOVEMENT, RANKING, Question
from claimstream.rules.statistics.series import Measure, Series, Unit, Unsure
from claimstream.rules.statistics.timing import Timing, Unread, read_timing
from claimstream.text.names import is_country
from claimstream.text.parsed import ParsedClaim
from claimstream.text.sentences import Span
from claimstream.text.words import WORD, content

MOST_PIECES = 6

# What follows one of these adds to the words before it, and does not narrow them.
_JOINT = re.compile(
    r"(?P<clause>,? \[?(?:and|but|while)\]? (?=(?:\S+ ){0,5}?(?:ha[sd]|have|is|are|was|were)\b)|; "
    r"|,(?= (?:the|its|a) (?:\w+est|most|first|record)\b))"
    r"|,(?= (?:\w+(?<!clud)(?<!count)ing|which|since|under|despite|thanks|according|up|down)\b)"
    r"|(?<=^Well),|(?<=^So),|(?<=^Look),"
)
ASIDE = re.compile(r" ?(?:--|[—–] )[^—–]{3,200}?(?:--| [—–])|(?<=for) a record(?= \d)")

REACH = 60
"""The most characters between a measure's name and the figure or movement that is said of it."""
AWAITED_MONTHS = 12

_LOCATING = re.compile(r"\b(?:in|of|across)(?: the)? $", re.IGNORECASE)


class Part(NamedTuple):
    text: str
    left_out: list[Span]
    """The claim's other words."""
    may_refute: bool
    """What is left out could not make these words true, were they false alone."""


def parts(claim: ParsedClaim) -> Iterator[Part]:
    """Yield each clause of the claim, the longest first, without its asides."""
    asides = [Span(*found.span()) for found in ASIDE.finditer(claim.text)]
    pieces = [piece for sentence in claim.sentences for piece in _pieces(claim.text, sentence.span)]
    if len(pieces) + len(asides) == 1 or len(pieces) > MOST_PIECES:
        return
    are_clauses = len(claim.sentences) == 1 and not asides and all(flag for _, flag in pieces)
    for piece, _ in sorted(pieces, key=lambda one: one[0].start - one[0].end):
        inside = [aside for aside in asides if piece.holds(aside)]
        edges = [piece.start, *(edge for aside in inside for edge in aside), piece.end]
        kept = " ".join(
            claim.text[a:b].strip() for a, b in zip(edges[::2], edges[1::2], strict=True)
        )
        others = sorted([*inside, *(other for other, _ in pieces if other != piece)])
        left_out = [words for span in others if (words := _words_in(span, claim.text))]
        yield Part(f"{kept.rstrip('.')}.", left_out, are_clauses and piece == pieces[0][0])


def _pieces(text: str, sentence: Span) -> Iterator[tuple[Span, bool]]:
    """Yield the sentence's pieces, each with whether it is a statement of its own."""
    joints = list(_JOINT.finditer(sentence.of(text)))
    for before, after in pairwise([None, *joints, None]):
        start, end = (
            before.end() if before else 0,
            after.start() if after else len(sentence.of(text)),
        )
        yield Span(start, end).moved(sentence.start), before is None or bool(before["clause"])


def _words_in(span: Span, text: str) -> Span | None:
    words = list(WORD.finditer(text, *span))
    is_telling = words and content(span.of(text)) - {"well", "look"}
    return Span(words[0].start(), words[-1].end()) if is_telling else None


def series_for(claim: ParsedClaim, measure: Measure, setting: str) -> Series | None:
    """Return the measure's series on which the claim puts a figure or a movement, if any.

    `setting` is the text of the articles that made the claim, which may say where it is about.
    """
    if not (matching.is_named(claim, measure) and _is_quantified(claim, measure)):
        return None
    own = {series.place.key: series for series in measure.series}
    named = places.mentioned(claim.text, own)
    known = [span for span, _ in [*named, *terms.glossary_terms(claim.text)]]
    others = [
        (detail.sort, span)
        for sentence in claim.sentences
        for detail in sentence.details
        if detail.kind == "name"
        if not any(map((span := detail.span.moved(sentence.span.start)).overlaps, known))
    ]
    if any(sort == "place" or _LOCATING.search(claim.text[: span.start]) for sort, span in others):
        return None
    if named:
        found = (own[key] for _, key in named if key in own)
        return next((s for s in found if not matching.is_a_namesake(claim.text, s.place)), None)
    # With no place named, a table of one place may be meant, unless the claim hints at another.
    has_hint = any(sort == "person" for sort, _ in others) or any(
        len(word) > 3 and is_country(word) for word in re.findall(r"[a-z]+", claim.text)
    )
    if len(own) != 1 or (has_hint and not setting):
        return None
    is_there = own.keys() <= {"", *(key for _, key in places.mentioned(setting, own))}
    return measure.series[0] if is_there or not setting else None


def _is_quantified(claim: ParsedClaim, measure: Measure) -> bool:
    """Whether a figure or a movement stands near the measure's name, which no noun narrows."""
    text = ASIDE.sub(lambda aside: " " * len(aside[0]), claim.text)
    known = terms.terms_in(f"{measure.name}, {measure.heading}")
    subject = (terms.terms_in(measure.label) or known) - terms.QUALIFIERS
    glossed = terms.glossary_terms(text)
    words = [Span(*word.span()) for word in WORD.finditer(text)]
    names = [span for span, meanings in glossed if meanings & subject]
    names += [word for word in words if terms.terms_in(word.of(text)) & subject]
    narrowing = [
        Span(word.idx - 1, word.idx + len(word) + 1).moved(sentence.span.start)
        for sentence, tree in zip(claim.sentences, claim.trees, strict=True)
        for word in tree
        if word.pos_ == "NOUN" and terms.terms_in(word.text) - known - {places.WORLD}
        if word.dep_ == "compound" or any(child.dep_ == "compound" for child in word.lefts)
    ]
    narrowing = [one for one in narrowing if not any(one.overlaps(term.span) for term in glossed)]
    names = [
        name
        for name in names
        if not any(map(Span(name.start - 1, name.end + 1).overlaps, narrowing))
    ]
    kinds = (measure.unit.kind, "percent", "points")
    said = [Span(one.start, one.end) for one in claim.amounts if one.kind in kinds]
    said += [Span(*found.span()) for found in MOVEMENT.finditer(text) if not claim.is_tentative]
    return any(
        max(one.start - name.end, name.start - one.end) <= REACH for name in names for one in said
    )


def at_the_time(claim: ParsedClaim, about: date | None, today: date, series: Series) -> Cell | None:
    """Return the figure for the period that the claim names, or else the latest on its day."""
    timing = Timing()
    with suppress(Unsure):
        timing = read_timing(Unread(claim.text), about or today)
    question = Question("record", timing, "", about or today, bool(about), is_past=False)
    with suppress(Unsure):
        asked = cells.period_asked(question, series)
        known = [
            one for one in (asked, *asked.parts(series.frequencies[0])[::-1]) if one in series.cells
        ]
        # A period that is yet to be released is shown the last one before it.
        last = series.periods(series.frequencies[0])[-1]
        known += [last] if 0 < asked.months[0] - last.months[-1] <= AWAITED_MONTHS else []
        return Cell(series, known[0], series.cells[known[0]]) if known else None
    return None


def standing(claim: ParsedClaim, now: Cell, measure: Measure) -> str:
    """Say what the figure was, with its run, its record and its rank up to then."""
    series, unit = now.series, measure.unit
    periods = [one for one in series.periods(now.period.frequency) if one <= now.period]
    history = [Cell(series, period, series.cells[period]) for period in periods]
    sentences = [f"It was {value_and_period(now, unit)}."]
    if len(history) > 2:
        sentences += [_run(claim, history, unit), _record(history, unit)]
    peers = (one for one in measure.series if one.place.kind == series.place.kind != "group")
    values = [one.cells[now.period] for one in peers if now.period in one.cells]
    # Only a claim that ranks has every place's series looked up.
    if RANKING.search(claim.text) and len(values) > 2:
        place = 1 + sum(value > now.value for value in values)
        sentences.append(f"{series.place.name} was number {place} of {len(values)} places.")
    return " ".join(filter(None, sentences))


def _record(history: Sequence[Cell], unit: Unit) -> str:
    now, first = history[-1], history[0].period
    low, high = (pick(history[::-1], key=lambda one: one.value) for pick in (min, max))
    if now in (low, high):
        extreme = "highest" if now == high else "lowest"
        return f"That was the {extreme} since the table begins, in {first}."
    lower = sum(one.value < now.value for one in history)
    return (
        f"It had been lower in {lower} of the {len(history)} {first.frequency}s since {first}, "
        f"with a high of {value_and_period(high, unit)} and a low of {value_and_period(low, unit)}."
    )


def _run(claim: ParsedClaim, history: Sequence[Cell], unit: Unit) -> str:
    """Say how long it had kept to the claim's bound, or else when it was last so high or low."""
    now = history[-1]
    for figure in claim.amounts:
        if figure.kind == unit.kind and figure.value is None:
            run = len(
                [*takewhile(bool, (cells.is_level(one, figure, unit) for one in history[::-1]))]
            )
            if 1 < run < len(history):
                bound = claim.text[figure.start : figure.end]
                return f"It had been {bound} for {run} {now.period.frequency}s."
    # The last twelve months are passed over, since a low is still called one after a small rise.
    earlier = [one for one in history if one.period.months[0] <= now.period.months[0] - 12]
    way = 1 if earlier and now.value > earlier[-1].value else -1
    last = next((one for one in earlier[::-1] if (one.value - now.value) * way >= 0), None)
    if last is None or last is earlier[-1]:
        return ""
    return f"Before that year, it was last so {'high' if way > 0 else 'low'} in {last.period}."
