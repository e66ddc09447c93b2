"""What to show the larger NLI model, and how much of its answer counts.

It follows paraphrase, and a question with its answer, far better than the small one. So it reads
the best passages nearly as they stand.
"""

from collections.abc import Sequence
from itertools import islice

from claimstream.rules.calibration import RELEVANCE, STANCES
from claimstream.rules.evidence import scope
from claimstream.rules.evidence.selection import relevant
from claimstream.rules.evidence.stance import ClaimEvidence
from claimstream.schemas.dossiers import Candidate, Dossier, Opinion, PassageReading
from claimstream.schemas.readings import Entailment, Pair, Reading
from claimstream.text.parsed import Parsed, ParsedClaim

PASSAGES = 3
CHARACTERS = 900


def is_settled(claim: ParsedClaim, readings: Sequence[PassageReading]) -> bool:
    """Whether one passage is so plain that more reading is not worth its cost.

    `readings` are the most relevant first.
    """
    if len(claim.parts) <= 1 and is_contradicted(readings):
        return True
    return any(reading.supports >= STANCES.settled and not reading.lacks for reading in readings)


def is_contradicted(readings: Sequence[PassageReading]) -> bool:
    """Whether no passage supports the claim, and the best one plainly contradicts it."""
    if not readings or any(reading.supports >= STANCES.likely for reading in readings):
        return False
    best = readings[0]
    firm = best.refutes >= STANCES.settled
    return firm and best.relevance >= RELEVANCE.strong and not best.set_aside


def choose(claim_evidence: ClaimEvidence, dossier: Dossier) -> list[Candidate]:
    """Choose passages for the large model: none if no passage is near, or the reader is sure.

    The dossier must hold only the readings that are independent of the claim's article.
    """
    readings = dossier.readings
    if dossier.is_from_articles:
        return []
    if not any(reading.relevance >= RELEVANCE.worth_asking for reading in readings):
        return []
    together = dossier.together or Reading()
    is_plain = max(together.refutes, together.supports * (not together.lacks)) >= STANCES.settled
    if is_plain or is_settled(claim_evidence.claim, readings):
        return []
    ranked = (
        passage
        for passage in relevant(claim_evidence.candidates)
        if not passage.own and not claim_evidence(passage).mismatch
    )
    best = list(islice(ranked, PASSAGES))
    chosen = best[:1]
    for candidate in best[1:]:
        fits = sum(len(other.titled) for other in chosen) + len(candidate.text) < CHARACTERS
        if fits and candidate.relevance >= best[0].relevance - RELEVANCE.far_behind:
            chosen.append(candidate)
    return chosen


def question(claim_evidence: ClaimEvidence, passages: Sequence[Candidate]) -> Pair:
    texts = []
    for passage, previous in zip(passages, [None, *passages], strict=False):
        premise = claim_evidence(passage).premise
        # Across languages, words cannot show that a passage only passes the claim on.
        if claim_evidence.is_multilingual or premise.withheld not in (None, "asks", "debunks"):
            texts.append(premise.text)
        elif previous and (previous.title, previous.heading) == (passage.title, passage.heading):
            texts.append(passage.text)
        else:
            texts.append(passage.titled)
    return claim_evidence.question(Parsed(" ".join(texts), claim_evidence.parse), passages).pair


def reading(
    claim_evidence: ClaimEvidence,
    passages: Sequence[Candidate],
    asked: Pair,
    answer: Entailment,
    learned: Entailment,
) -> Opinion:
    """Turn the large model's answer into an opinion, zeroing any side that code rules out."""
    claim = claim_evidence.claim
    all_prepared = [claim_evidence(passage) for passage in passages]
    floated = any(prepared.premise.debunked for prepared in all_prepared)
    floated = floated or any(map(claim_evidence.only_repeats_it, passages))
    silent = claim.denials and not any(
        claim_evidence.foreign or scope.covers_names(claim, prepared.passage)
        for prepared in all_prepared
    )
    on_subject = any(prepared.shares_subject for prepared in all_prepared)
    return Opinion(
        supports=0 if floated or silent else answer.supports,
        refutes=answer.refutes if on_subject else 0,
        relevance=passages[0].relevance if on_subject else RELEVANCE.minimum,
        premise=asked.premise,
        statement=asked.hypothesis,
        learned=learned,
        passage_ids=[passage.passage_id for passage in passages],
    )
