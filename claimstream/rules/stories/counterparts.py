"""Decides what one other report says of one clause of the article.

Code proposes and the models dispose. A difference counts only where the source contradicts the
clause as it stands, and no longer does once the source's word is put in. That word is the
correction. The small model screens, and the large one confirms.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from claimstream.rules.calibration import COMPARISON
from claimstream.rules.stories import quotations, updates
from claimstream.rules.stories.pairing import Pairing, Source, as_premise
from claimstream.rules.stories.rivals import Rival, reversals, rivals
from claimstream.rules.stories.sameness import is_accounted_for
from claimstream.rules.stories.updates import Order
from claimstream.schemas.comparisons import Counterpart, Relation
from claimstream.schemas.dossiers import Entailment, Pair
from claimstream.schemas.verdicts import Correction
from claimstream.text.sentences import Span

Ask = Callable[[Pair], Awaitable[Entailment]]


@dataclass(frozen=True)
class Entailers:
    small: Ask
    large: Ask


async def counterpart(
    pairing: Pairing, source: Source, order: Order, ask: Entailers
) -> Counterpart | None:
    """`order` says whether the source was published before the article or after it."""
    echo = quotations.echo(pairing, source)
    if echo and (misquoted := _misattribution(pairing, echo.places[0], source)):
        return misquoted
    if echo and echo.is_whole:
        return _found(pairing, "quotes", echo.places, source)
    if pairing.nearness < COMPARISON.worth_searching:
        return None
    proposed = rivals(pairing, source)
    for rival in proposed:
        if await _mends(rival, pairing, source, ask):
            return _difference(rival, pairing, source, order)
    if pairing.nearness < COMPARISON.worth_reading:
        return None
    question = Pair(_premise(pairing.premise, source), pairing.clause.reading)
    answer = await ask.small(question)
    if answer.refutes >= COMPARISON.suspect:
        for place in pairing.premise[:2]:
            for rival in reversals(pairing, place, source):
                if await _mends(rival, pairing, source, ask):
                    return _difference(rival, pairing, source, order)
    if not await _is_supported(pairing, question, answer, source, ask):
        return None
    spoken = any(source.sentences[place].speaker for place in pairing.premise)
    is_quoted = spoken and pairing.clause.sentence.speaker
    return _found(pairing, "quotes" if is_quoted else "confirms", pairing.premise, source)


async def _mends(rival: Rival, pairing: Pairing, source: Source, ask: Entailers) -> bool:
    premise = as_premise(source.sentences[rival.place])
    written = Pair(premise, pairing.clause.reading)
    mended = Pair(premise, pairing.clause.reworded(rival.mending))
    before = await ask.small(written)
    if before.refutes < COMPARISON.suspect:
        return False
    after = await ask.small(mended)
    if after.refutes > min(COMPARISON.mended, before.refutes / 2):
        return False
    least = COMPARISON.reversed if rival.claimed.kind == "word" else COMPARISON.contradicted
    if (await ask.large(written)).refutes < least:
        return False
    return (await ask.large(mended)).refutes <= COMPARISON.mended


async def _is_supported(
    pairing: Pairing, question: Pair, answer: Entailment, source: Source, ask: Entailers
) -> bool:
    if answer.supports < COMPARISON.leaning or not is_accounted_for(pairing, source):
        return False
    if answer.supports >= COMPARISON.entailed and pairing.nearness >= COMPARISON.plainly_near:
        return True
    return (await ask.large(question)).supports >= COMPARISON.entailed


def _misattribution(pairing: Pairing, place: int, source: Source) -> Counterpart | None:
    sentence = pairing.clause.sentence
    other = quotations.other_speaker(pairing.clause, place, source)
    if not (other and sentence.speaker and sentence.speaker.words):
        return None
    return _found(
        pairing,
        "differs",
        [place],
        source,
        _correction(pairing, sentence.speaker.words, other.name),
    )


def _difference(rival: Rival, pairing: Pairing, source: Source, order: Order) -> Counterpart | None:
    relation: Relation = "differs"
    if updates.is_update(rival, pairing.clause.sentence, source.sentences[rival.place], order):
        if order == "earlier":
            return None
        relation = "supersedes"
    correction = _correction(pairing, rival.claimed.span, rival.source_says)
    return _found(pairing, relation, [rival.place], source, correction)


def _correction(pairing: Pairing, words: Span, source_says: str) -> Correction:
    start, end = words.moved(pairing.clause.sentence.span.start)
    return Correction(start=start, end=end, source_says=source_says)


def _premise(places: Sequence[int], source: Source) -> str:
    return " ".join(as_premise(source.sentences[place]) for place in sorted(places))


def _found(
    pairing: Pairing,
    relation: Relation,
    places: Sequence[int],
    source: Source,
    correction: Correction | None = None,
) -> Counterpart:
    quotes = [source.sentences[place].span.of(source.text) for place in places]
    return Counterpart(
        start=pairing.clause.span.start, relation=relation, quotes=quotes, correction=correction
    )
