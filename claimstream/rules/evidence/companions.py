"""Finds the passages to read together, where no one of them covers the whole claim."""

from collections.abc import Sequence
from dataclasses import dataclass

from claimstream.rules.calibration import RELEVANCE
from claimstream.rules.evidence import scope
from claimstream.rules.evidence.stance import ClaimEvidence
from claimstream.schemas.documents import Passage
from claimstream.schemas.dossiers import Candidate
from claimstream.text.capitals import Run, capitalised
from claimstream.text.words import WORD, content, stem

TOGETHER = 4
TOGETHER_CHARACTERS = 900
FOLLOWED = 3


@dataclass(frozen=True)
class Leads:
    names: list[Run]
    query: str

    def follow(self, found: Sequence[Passage]) -> list[Passage]:
        return [passage for passage in found if _topic(passage) in self.names][:FOLLOWED]


def leads(claim: str, best: Passage) -> Leads | None:
    """Return a follow-up search for what the best passage leaves open, or None.

    It joins the names that the passage introduces to the claim's words that it lacks.
    """
    covered, claimed = content(best.titled), content(claim)
    lacking = [word for word in WORD.findall(claim) if content(word) - covered]
    new = [run for run in capitalised(best.text) if len(run) > 1 and stem(run[-1]) not in claimed]
    words = [word for name in new for word in name]
    return Leads(new, " ".join(words + lacking)) if lacking and new else None


def choose(claim_evidence: ClaimEvidence) -> list[Candidate]:
    """Choose the best passage, then those that add most of the claim's words that it lacks."""
    rest = [candidate for candidate in claim_evidence.candidates if not candidate.own]
    chosen: list[Candidate] = []
    while len(chosen) < TOGETHER:
        read = " ".join(candidate.titled for candidate in chosen)
        lacking = content(claim_evidence.claim.text) - content(read) if chosen else set()
        named = capitalised(f"{read} {claim_evidence.claim.text}") if chosen else []
        rest.sort(key=lambda c: -c.relevance - RELEVANCE.of_a_word * len(lacking & content(c.text)))
        fitting = (c for c in rest if not chosen or len(read) + len(c.text) <= TOGETHER_CHARACTERS)
        best = next((c for c in fitting if _belongs(c, named, claim_evidence)), None)
        if best is None:
            break
        chosen.append(best)
        rest.remove(best)
    return chosen


def _belongs(candidate: Candidate, named: list[Run], claim_evidence: ClaimEvidence) -> bool:
    """Whether the passage is on the claim's subject, or on someone whom the chosen ones name."""
    is_linked = _topic(candidate) in named
    if candidate.relevance < RELEVANCE.minimum and not is_linked:
        return False
    prepared = claim_evidence(candidate)
    is_asserted = prepared.premise.asserted and not claim_evidence.only_repeats_it(candidate)
    if not is_asserted or prepared.mismatch not in (None, scope.NAMESAKE):
        return False
    return is_linked or (not prepared.mismatch and prepared.shares_subject)


def _topic(passage: Passage) -> Run | None:
    return next(iter(capitalised(passage.title) or capitalised(passage.text)), None)
