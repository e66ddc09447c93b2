"""When to ask the larger NLI model, what to show it, and how much of its answer counts.

It follows paraphrase, and a question with its answer, far better than the small one. So it reads
the best passages nearly as they stand.
"""

from collections.abc import Sequence

from claimstream.rules.evidence import scope
from claimstream.rules.evidence.stance import (
    FAR_BEHIND,
    LEAST_RELEVANCE,
    PLAINLY_RELEVANT,
    Inquirer,
)
from claimstream.schemas.dossiers import Candidate, Dossier, Entailment, Opinion, Pair, Reading
from claimstream.text.clauses import parts
from claimstream.text.negation import is_negated

PASSAGES = 3
CHARACTERS = 900
SETTLED = 0.97
"""One passage that supports the claim this firmly needs no others read with it."""
CONTRADICTED = 0.98
"""Calling a true claim false is the worst error, so this must hold in both directions."""
WORTH_ASKING = -4.0
"""The relevance that the best passage needs. Below it, the larger model changed no verdict."""

_PASSED_ON = ("quotes", "alleges", "predicts", "instructs")


def is_settled(claim: str, readings: Sequence[Reading]) -> bool:
    """By one passage, so that no more need be read. `readings` are the most relevant first."""
    if any(one.supports >= SETTLED for one in readings):
        return True
    return len(parts(claim)) <= 1 and is_contradicted(readings)


def is_contradicted(readings: Sequence[Reading]) -> bool:
    if not readings or any(one.supports >= 0.5 for one in readings):
        return False
    best = readings[0]
    firm = min(best.refutes, best.mutual) > CONTRADICTED
    return firm and best.relevance >= PLAINLY_RELEVANT and not best.set_aside


def is_needed(dossier: Dossier) -> bool:
    readings = dossier.independent().readings
    near = any(one.relevance >= WORTH_ASKING for one in readings)
    return near and not any(one.grounds == "figures" for one in readings)


def choose(inquire: Inquirer, candidates: Sequence[Candidate]) -> list[Candidate]:
    relevant = [one for one in candidates if one.relevance >= LEAST_RELEVANCE and not one.own]
    ranked = sorted(relevant, key=lambda one: -one.relevance)
    best = [one for one in ranked if not inquire(one).mismatch][:PASSAGES]
    chosen = best[:1]
    for one in best[1:]:
        fits = sum(len(other.titled) for other in chosen) + len(one.text) < CHARACTERS
        if fits and one.relevance >= best[0].relevance - FAR_BEHIND:
            chosen.append(one)
    return chosen


def question(inquire: Inquirer, passages: Sequence[Candidate]) -> Pair:
    texts = []
    for one, previous in zip(passages, [None, *passages], strict=False):
        premise = inquire(one).premise
        # Across languages, words cannot show that a passage only passes the claim on.
        if inquire.is_multilingual or premise.withheld in _PASSED_ON:
            texts.append(premise.text)
        else:
            texts.append(one.text if previous and previous.title == one.title else one.titled)
    return Pair(" ".join(texts), inquire.claim)


def reading(inquire: Inquirer, passages: Sequence[Candidate], answer: Entailment) -> Opinion:
    text, claim = question(inquire, passages)
    floated = any(inquire(one).premise.debunked for one in passages)
    silent = is_negated(claim) and not scope.covers_names(claim, text)
    on_subject = inquire(passages[0]).shares_subject(text)
    return Opinion(
        supports=0 if floated or silent else answer.supports,
        refutes=answer.refutes if on_subject else 0,
        relevance=passages[0].relevance if on_subject else LEAST_RELEVANCE,
        statement=claim,
        passage_ids=[one.passage_id for one in passages],
    )
