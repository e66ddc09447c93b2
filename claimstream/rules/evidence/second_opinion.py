"""What to show the larger NLI model, and how a small fitted head amends its answer.

It follows paraphrase, and a question with its answer, far better than the small one. So it reads
the best passages nearly as they stand.

It has seen claims that are supported only in part, and sentences on other occasions, which the
NLI model takes for support and for contradiction.
"""

from collections.abc import Sequence
from itertools import islice

from claimstream.rules.calibration import RELEVANCE
from claimstream.rules.evidence import scope
from claimstream.rules.evidence.selection import relevant
from claimstream.rules.evidence.stance import ClaimEvidence
from claimstream.rules.linear import Linear, logit
from claimstream.schemas.dossiers import Candidate, Opinion
from claimstream.schemas.readings import Entailment, Marks, Pair
from claimstream.text.parsed import Parsed

PASSAGES = 3
CHARACTERS = 900

SCORES = ("supports", "refutes", "neutral")


def choose(claim_evidence: ClaimEvidence) -> list[Candidate]:
    """Choose the best independent passages, or none if even the best is not near."""
    ranked = (
        passage
        for passage in relevant(claim_evidence.candidates)
        if not passage.own and not claim_evidence(passage).mismatch
    )
    best = list(islice(ranked, PASSAGES))
    chosen = [passage for passage in best[:1] if passage.relevance >= RELEVANCE.worth_asking]
    for candidate in best[1:] if chosen else ():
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
    claim_evidence: ClaimEvidence, passages: Sequence[Candidate], asked: Pair, answer: Entailment
) -> Opinion:
    """Turn the large model's answer into an opinion, zeroing any side that code rules out."""
    claim = claim_evidence.claim
    all_prepared = [claim_evidence(passage) for passage in passages]
    is_debunked = any(prepared.premise.debunked for prepared in all_prepared)
    is_debunked = is_debunked or any(map(claim_evidence.only_repeats_it, passages))
    silent = claim.denials and not any(
        claim_evidence.foreign or scope.covers_names(claim, prepared.passage)
        for prepared in all_prepared
    )
    on_subject = any(prepared.shares_subject for prepared in all_prepared)
    return Opinion(
        supports=0 if is_debunked or silent else answer.supports,
        refutes=answer.refutes if on_subject else 0,
        relevance=passages[0].relevance if on_subject else RELEVANCE.minimum,
        premise=asked.premise,
        statement=asked.hypothesis,
        passage_ids=[passage.passage_id for passage in passages],
    )


def head_features(answer: Entailment, state: Sequence[float] = ()) -> dict[str, float]:
    chances = answer.supports, answer.refutes, 1 - answer.supports - answer.refutes
    scores = {name: logit(chance, 9) for name, chance in zip(SCORES, chances, strict=True)}
    return scores | {f"#{axis}": value for axis, value in enumerate(state)}


def amended(head: Linear, answer: Entailment, state: Sequence[float]) -> Marks:
    chances = head.predict(head_features(answer, state))
    return Marks(supports=chances.get("supports", 0), refutes=chances.get("refutes", 0))
