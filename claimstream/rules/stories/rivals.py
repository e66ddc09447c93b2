"""Finds where a source has another figure, day, name or word in the place of the article's."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from claimstream.rules.stories.pairing import Pairing, Source
from claimstream.rules.stories.sameness import compare, is_about_another, is_known
from claimstream.text.details import NEGATION, Detail
from claimstream.text.prose import Sentence
from claimstream.text.references import Reference
from claimstream.text.sentences import Span
from claimstream.text.words import FUNCTION_WORDS, WORD, stem

REACH = 4
"""The distance from a detail, in words, at which a word counts half as much as its neighbour."""
SEARCHED = 8
"""How many of the source's nearest sentences are searched for a rival."""
LEAST_FIT = 0.2
LEAST_FIT_OF_A_MEASURE = 0.12
"""The least fit for a figure with a unit, which already says much of what it stands for."""
LEAST_FIT_IF_KNOWN = 0.3
"""The least fit for a detail that the source has too, but somewhere else."""
LEAST_FIT_OF_A_LONG_SHOT = 0.14
BETTER_FIT = 1.3
"""How many times better a rival must fit than anything that agrees with the detail."""
TELLING_LIKENESS = 0.45
"""The likeness that a rival needs if the article's sentence has it too, or it fills the source."""
MOST_RIVALS = 3
"""The most rivals that are tried for one detail."""
MOST_REVERSALS = 4


@dataclass(frozen=True)
class Rival:
    """A source's detail that may stand where the article has a different one."""

    claimed: Detail
    stated: Detail
    place: int
    """The index of the source's sentence."""
    source_says: str
    likeness: float
    """How alike the words around the two details are, from 0 to 1."""
    fit: float
    """The likeness, with credit for how near the sentences are as a whole."""
    mending: Reference
    """What puts the source's version into the article's sentence."""


def rivals(pairing: Pairing, source: Source) -> list[Rival]:
    """For each detail that the source does not bear out in the same place, its likeliest rivals."""
    places = sorted(range(len(pairing.scores)), key=lambda place: -pairing.scores[place])[:SEARCHED]
    found = [
        rival
        for claimed in pairing.clause.details
        # A piece of a sentence, such as a caption, may give a figure, but says nothing of a name.
        if (claimed.kind != "name" or pairing.clause.sentence.form.is_clause)
        and claimed not in pairing.clause.own_names
        and not is_about_another(pairing.clause, claimed, source)
        for rival in _rivals_of(claimed, pairing, places, source)
    ]
    return sorted(found, key=lambda rival: -rival.fit)


def _rivals_of(claimed: Detail, pairing: Pairing, places: list[int], source: Source) -> list[Rival]:
    options = [
        _rival(pairing, claimed, stated, place, source)
        for place in places
        for stated in source.sentences[place].details
        if stated.kind == claimed.kind and (stated.sort == claimed.sort or claimed.kind == "name")
    ]
    agreeing = [option for option in options if compare(claimed, option.stated) != "differs"]
    least = _least_fit(claimed, source)
    is_unknown = not is_known(claimed, source)
    if is_unknown:
        least = min(least, LEAST_FIT_OF_A_LONG_SHOT)
    least = max([least, *(BETTER_FIT * option.fit for option in agreeing)])
    differing = [
        option
        for option in options
        if option not in agreeing
        and option.fit >= least
        and (option.stated.sort == claimed.sort or (is_unknown and _may_be_alike(option)))
        and all(option.place != other.place for other in agreeing)
        and not _agrees_with_any(option.stated, pairing.clause.details)
        and (
            option.likeness >= TELLING_LIKENESS
            or not _is_there_anyway(option.stated, pairing, source)
        )
    ]
    return sorted(differing, key=lambda rival: -rival.fit)[:MOST_RIVALS]


def is_long_shot(rival: Rival, source: Source) -> bool:
    """Whether little but the models can show that the two stand for the same thing."""
    return rival.claimed.sort != rival.stated.sort or rival.fit < _least_fit(rival.claimed, source)


def _may_be_alike(rival: Rival) -> bool:
    """Whether two names that the parser sorts differently may still be of one sort.

    The parser takes a place or a group that it does not know for a body.
    """
    sorts = {rival.claimed.sort, rival.stated.sort}
    return "body" in sorts and "person" not in sorts


def _least_fit(claimed: Detail, source: Source) -> float:
    if is_known(claimed, source):
        return LEAST_FIT_IF_KNOWN
    return LEAST_FIT_OF_A_MEASURE if claimed.figure and claimed.sort != "count" else LEAST_FIT


def _agrees_with_any(stated: Detail, details: list[Detail]) -> bool:
    return any(compare(detail, stated) == "agrees" for detail in details)


def _is_there_anyway(stated: Detail, pairing: Pairing, source: Source) -> bool:
    is_all_over = stated.kind == "name" and source.is_all_over(stated)
    return is_all_over or _agrees_with_any(stated, pairing.clause.sentence.details)


def reversals(pairing: Pairing, place: int, source: Source) -> list[Rival]:
    """The words whose change could turn the clause into what one of the source's sentences says."""
    clause, theirs = pairing.clause, source.sentences[place]
    own = [term for term in clause.sentence.content_words if clause.said.holds(term.span)]
    shared = {term.key for term in clause.sentence.content_words} & {
        term.key for term in theirs.content_words
    }
    swaps = [
        _rival(pairing, claimed, stated, place, source)
        for claimed in own
        for stated in theirs.content_words
        if claimed.sort == stated.sort != NEGATION and shared.isdisjoint([claimed.key, stated.key])
    ]
    best = {swap.claimed: swap for swap in sorted(swaps, key=lambda rival: rival.fit)}
    found = [*_denials(pairing, own, place, source), *best.values()]
    return sorted(found, key=lambda rival: -rival.fit)[:MOST_REVERSALS]


def _denials(pairing: Pairing, own: list[Detail], place: int, source: Source) -> Iterator[Rival]:
    """Yield a rival for each shared word that only one of the two sentences negates."""
    text, theirs = pairing.clause.sentence.text, source.sentences[place]
    for claimed in own:
        for stated in theirs.content_words:
            if claimed.key != stated.key or NEGATION in (claimed.sort, stated.sort):
                continue
            our_denial, their_denial = _denied(claimed, own), _denied(stated, theirs.content_words)
            if bool(our_denial) == bool(their_denial):
                continue
            wrong = _with_denial(claimed, our_denial, text)
            says = _with_denial(stated, their_denial, theirs.text).of(theirs.text)
            mending = (
                Reference(our_denial.span, says, "")
                if our_denial
                else Reference(wrong, says, f"not {wrong.of(text)}")
            )
            yield Rival(Detail("word", wrong), stated, place, says, 1, 1, mending)


def _denied(term: Detail, among: list[Detail]) -> Detail | None:
    return next((word for word in among if word.sort == NEGATION and word.key == term.key), None)


def _with_denial(term: Detail, denial: Detail | None, text: str) -> Span:
    if denial is None:
        return term.span
    start = min(term.span.start, text.rfind(" ", 0, denial.span.start + 1) + 1)
    return Span(start, max(term.span.end, denial.span.end))


def _rival(pairing: Pairing, claimed: Detail, stated: Detail, place: int, source: Source) -> Rival:
    theirs = source.sentences[place]
    around = _around(pairing.clause.sentence, claimed.span), _around(theirs, stated.span)
    likeness, says = _likeness(*around, source), stated.span.of(theirs.text)
    fit = likeness + pairing.scores[place] / 5
    return Rival(claimed, stated, place, says, likeness, fit, Reference(claimed.span, says, says))


@lru_cache(maxsize=1024)
def _around(sentence: Sentence, span: Span) -> dict[str, float]:
    """Weigh each content word outside the span by its closeness to the span, from 0 to 1."""
    closeness: dict[str, float] = {}
    before = WORD.findall(sentence.reading(Span(0, span.start)))[::-1]
    after = WORD.findall(sentence.reading(Span(span.end, len(sentence.text))))
    for side in (before, after):
        for distance, word in enumerate(side):
            if word.lower() not in FUNCTION_WORDS:
                closeness[stem(word)] = max(closeness.get(stem(word), 0), 0.5 ** (distance / REACH))
    return closeness


def _likeness(first: dict[str, float], other: dict[str, float], source: Source) -> float:
    def product(a: dict[str, float], b: dict[str, float]) -> float:
        return sum(source.weight([word]) * close * b.get(word, 0) for word, close in a.items())

    return float(
        product(first, other) / ((product(first, first) * product(other, other)) ** 0.5 or 1)
    )
