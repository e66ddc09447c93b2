"""Decides what one other report says of one clause of the article."""

from collections.abc import Sequence

from claimstream.rules.calibration import COMPARISON
from claimstream.rules.stories import differences, quotations, updates
from claimstream.rules.stories.differences import Difference, Entailers
from claimstream.rules.stories.pairing import Pairing, Source, is_slight
from claimstream.rules.stories.quotations import Echo
from claimstream.rules.stories.rivals import Rival
from claimstream.rules.stories.sameness import is_accounted_for, with_their_figures
from claimstream.rules.stories.updates import Published
from claimstream.schemas.comparisons import Counterpart, Relation
from claimstream.schemas.dossiers import Entailment, Pair
from claimstream.schemas.verdicts import Correction


async def counterpart(
    pairing: Pairing, source: Source, published: Published, ask: Entailers
) -> Counterpart | None:
    """Return what the source says of the clause, or None if it says nothing that counts."""
    echo = quotations.echo(pairing, source)
    if misquoted := _misattribution(pairing, echo, source):
        return _differing(pairing, "differs", misquoted, source)
    if other := await differences.other_detail(pairing, source, ask):
        return _with_other_detail(*other, pairing, source, published)
    # A source that lacks one of the clause's details may well be about another occasion.
    if is_accounted_for(pairing, source):
        if echo and echo.is_whole:
            if not quotations.has_the_speaker(pairing.clause, echo.places, source):
                return None
            return _agreeing(pairing, "quotes", echo.places, source, slight=False)
        if question := _support_question(pairing, source):
            answer = await ask.small(question)
            if await _is_supported(pairing, question, answer, ask):
                return _support(pairing, source)
            # Where the nearest sentences together show no contradiction, none does alone.
            if answer.refutes < COMPARISON.suspect:
                return None
    opposite = await differences.opposite(pairing, source, ask)
    return opposite and _differing(pairing, "differs", opposite, source)


def _support(pairing: Pairing, source: Source) -> Counterpart | None:
    if not quotations.has_the_speaker(pairing.clause, pairing.premise, source):
        return None
    spoken = any(source.sentences[place].speaker for place in pairing.premise)
    relation: Relation = "quotes" if spoken and pairing.clause.sentence.speaker else "confirms"
    return _agreeing(pairing, relation, pairing.premise, source, slight=is_slight(pairing, source))


def _misattribution(pairing: Pairing, echo: Echo | None, source: Source) -> Difference | None:
    """Look for another speaker of the same quotation, or of a closely matching remark."""
    clause, nearest = pairing.clause, pairing.nearest[0]
    if echo:
        return quotations.misattribution(clause, echo.places[0], source, is_echo=True)
    if (
        clause.is_quoted
        or clause.segment.is_aside
        or pairing.scores[nearest] < COMPARISON.same_remark
    ):
        return None
    return quotations.misattribution(clause, nearest, source, is_echo=False)


def _support_question(pairing: Pairing, source: Source) -> Pair | None:
    """Return the NLI question on support, or None if the source has too little of the clause."""
    if pairing.nearness < COMPARISON.worth_reading or pairing.cosine < COMPARISON.least_cosine:
        return None
    if pairing.clause.is_quoted and pairing.coverage < COMPARISON.quoted_coverage:
        return None
    return Pair(source.premise(pairing.premise), with_their_figures(pairing, source))


async def _is_supported(
    pairing: Pairing, question: Pair, answer: Entailment, ask: Entailers
) -> bool:
    """Decide on support from the small model's `answer`, asking the large one if it is unsure."""
    if answer.supports < COMPARISON.leaning:
        return False
    if (
        answer.refutes < COMPARISON.doubt
        and answer.supports >= COMPARISON.plainly_entailed
        and pairing.nearness >= COMPARISON.plainly_near
    ):
        return True
    return (await ask.large(question)).supports >= COMPARISON.confirmed


def _with_other_detail(
    rival: Rival, difference: Difference, pairing: Pairing, source: Source, published: Published
) -> Counterpart | None:
    if updates.is_later_event(rival, published):
        return None
    theirs = source.sentences[rival.place]
    if not updates.is_update(rival, pairing.clause.sentence, theirs, published.order):
        return _differing(pairing, "differs", difference, source)
    if published.order == "later":
        return _differing(pairing, "supersedes", difference, source)
    return None


def _differing(
    pairing: Pairing, relation: Relation, difference: Difference, source: Source
) -> Counterpart:
    start, end = difference.words.moved(pairing.clause.sentence.span.start)
    return Counterpart(
        start=pairing.clause.span.start,
        relation=relation,
        quotes=[source.sentences[difference.place].span.of(source.text)],
        correction=Correction(start=start, end=end, source_says=difference.source_says),
        is_borne_out=difference.is_borne_out,
    )


def _agreeing(
    pairing: Pairing, relation: Relation, places: Sequence[int], source: Source, *, slight: bool
) -> Counterpart:
    quotes = [source.sentences[place].span.of(source.text) for place in places]
    return Counterpart(
        start=pairing.clause.span.start, relation=relation, quotes=quotes, is_slight=slight
    )
