"""Asks the models whether a clause and another report really differ, and in which words.

Another figure, day or name counts where the source contradicts the clause as it stands. Unless the
two are worded alike, the contradiction must also go once the source's version is put in. Any other
opposite counts only where each sentence contradicts the other.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple

from claimstream.rules.calibration import COMPARISON
from claimstream.rules.stories.pairing import Pairing, Source, as_premise
from claimstream.rules.stories.rivals import Rival, is_long_shot, reversals, rivals
from claimstream.rules.stories.sameness import is_accounted_for, is_known, with_their_figures
from claimstream.schemas.dossiers import Entailment, Pair
from claimstream.text.sentences import Span
from claimstream.text.words import content

OPPOSITES_TRIED = 2

Ask = Callable[[Pair], Awaitable[Entailment]]


@dataclass(frozen=True)
class Entailers:
    small: Ask
    large: Ask


class Difference(NamedTuple):
    place: int
    """The index of the source's sentence."""
    words: Span
    """The words at fault, in the article's sentence."""
    source_says: str
    is_borne_out: bool
    """The source bears the clause out once its version is put in, so they are of one occasion."""


async def other_detail(
    pairing: Pairing, source: Source, ask: Entailers
) -> tuple[Rival, Difference] | None:
    """Find a figure, day or name for which the source has another.

    Of several, prefer the first whose version makes the clause true.
    """
    found = None
    for rival in rivals(pairing, source):
        if await _is_in_its_place(rival, pairing, source, ask):
            _, mended = _questions(rival, pairing, source)
            is_borne_out = (await ask.large(mended)).supports >= COMPARISON.borne_out
            difference = Difference(
                rival.place, rival.claimed.span, rival.source_says, is_borne_out
            )
            if is_borne_out:
                return rival, difference
            found = found or (rival, difference)
    return found


async def _is_in_its_place(rival: Rival, pairing: Pairing, source: Source, ask: Entailers) -> bool:
    """Whether the source's detail stands for the same thing as the clause's, and so rivals it."""
    written, mended = _questions(rival, pairing, source)
    nearness, is_name = pairing.scores[rival.place], rival.claimed.kind == "name"
    is_namesake = is_name and rival.claimed.key[-1] == rival.stated.key[-1]
    is_insisted = rival.claimed in pairing.clause.insisted and not is_namesake
    has_same_wording = (
        pairing.coverage >= COMPARISON.same_wording and nearness >= COMPARISON.slot_nearness
    )
    if has_same_wording and (await ask.large(written)).refutes >= COMPARISON.contradicted:
        return True
    if is_insisted and nearness < COMPARISON.insisted_nearness:
        return False
    is_unknown = not is_known(rival.claimed, source)
    in_same_slot = (
        is_unknown
        and rival.likeness >= COMPARISON.same_slot
        and nearness >= COMPARISON.slot_nearness
    )
    # A sentence has many names, so the small model spares the large one most of them.
    if is_name and not in_same_slot and (await ask.small(written)).refutes < COMPARISON.suspect:
        return False
    # A contradiction that remains with the source's version put in is not about this detail.
    if not in_same_slot and (await ask.small(mended)).refutes > COMPARISON.unmended:
        return False
    before = await ask.large(written)
    is_contradicted = before.refutes >= COMPARISON.contradicted
    is_doubted = (
        before.refutes >= COMPARISON.least_contradiction and nearness >= COMPARISON.slot_nearness
    )
    # The model knows that two people can do one thing, and so sees no contradiction in them.
    is_stand_in = in_same_slot and rival.claimed.sort == "person"
    if before.supports >= COMPARISON.entailed or not (is_contradicted or is_doubted or is_stand_in):
        return False
    after = await ask.large(mended)
    if after.refutes > COMPARISON.mended:
        return False
    if is_long_shot(rival, source):
        return is_contradicted and after.supports >= COMPARISON.long_shot
    if after.supports >= COMPARISON.borne_out:
        return is_contradicted or in_same_slot or before.supports < after.supports / 10
    is_telling = rival.likeness >= COMPARISON.name_likeness or (is_unknown and not is_name)
    return not is_insisted and (in_same_slot or (is_contradicted and is_telling))


async def opposite(pairing: Pairing, source: Source, ask: Entailers) -> Difference | None:
    """Find a sentence of the source such that it and the clause each contradict the other."""
    if not pairing.clause.sentence.form.is_clause:
        return None
    reading = with_their_figures(pairing, source)
    # Cut out of its sentence, a clause can seem to say what the article does not.
    whole = as_premise(pairing.clause.sentence)
    for place in pairing.nearest[:OPPOSITES_TRIED]:
        if not source.sentences[place].form.is_clause:
            continue
        theirs = as_premise(source.sentences[place])
        is_mutual = _is_mutual(pairing, place, source)
        least = COMPARISON.mutual_opposite if is_mutual else COMPARISON.opposite
        forwards, backwards = Pair(theirs, reading), Pair(reading, theirs)
        in_context = Pair(source.premise({place, *pairing.premise}), reading)
        if (
            (is_mutual or _is_same_occasion(pairing, place, source))
            and (await ask.small(forwards)).refutes >= COMPARISON.opposite_suspect
            and (is_mutual or (await ask.small(backwards)).refutes >= COMPARISON.opposite_suspect)
            and (await ask.large(forwards)).refutes >= least
            and (await ask.large(Pair(whole, theirs))).refutes >= least
            and (await ask.large(in_context)).refutes >= COMPARISON.opposite_in_context
        ):
            return await _words_at_fault(pairing, place, source, ask)
    return None


def _is_mutual(pairing: Pairing, place: int, source: Source) -> bool:
    """Whether the two sentences are each other's best match.

    They are not where the source lacks the outlet's own name, or one that the article repeats.
    """
    clause = pairing.clause
    insisted = (clause.insisted | clause.own_names).intersection(clause.details)
    return (
        pairing.scores[place] >= COMPARISON.mutual_nearness
        and pairing.cosine >= COMPARISON.mutual_cosine
        and all(is_known(detail, source) for detail in insisted)
        and source.is_best_matched_by(place, pairing.clause.sentence)
    )


def _is_same_occasion(pairing: Pairing, place: int, source: Source) -> bool:
    """Whether the source's sentence is near, and the source has the details of the article's.

    If it lacks a figure or a day, it is probably about another occasion.
    """
    particulars = [detail for detail in pairing.clause.sentence.details if detail.kind != "name"]
    return (
        pairing.scores[place] >= COMPARISON.opposite_nearness
        and is_accounted_for(pairing, source)
        and all(is_known(detail, source) for detail in particulars)
    )


async def _words_at_fault(
    pairing: Pairing, place: int, source: Source, ask: Entailers
) -> Difference:
    """Blame one word if the source's word makes the clause true, and otherwise the whole clause."""
    for rival in reversals(pairing, place, source):
        _, mended = _questions(rival, pairing, source)
        if (await ask.large(mended)).supports >= COMPARISON.entailed:
            return Difference(place, rival.claimed.span, rival.source_says, is_borne_out=True)
    theirs, ours = source.sentences[place], content(pairing.clause.reading)
    clauses = [segment.span.of(theirs.text) for segment in theirs.segments]
    nearest = max(clauses, key=lambda clause: source.weight(ours & content(clause)))
    return Difference(place, pairing.clause.said, nearest, is_borne_out=False)


def _questions(rival: Rival, pairing: Pairing, source: Source) -> tuple[Pair, Pair]:
    """Return two NLI questions: on the clause as written, and with the source's version in it."""
    premise, words = as_premise(source.sentences[rival.place]), rival.claimed.span
    return Pair(premise, pairing.clause.wording(words)), Pair(
        premise, pairing.clause.wording(words, rival.mending)
    )
