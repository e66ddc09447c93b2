"""What to ask the reader about a passage, and which of its answers count."""

from collections.abc import Mapping
from dataclasses import dataclass

from claimstream.rules.calibration import STANCES
from claimstream.rules.evidence import foreign_scope, scope
from claimstream.rules.evidence.premises import Premise
from claimstream.rules.reading.question import Question
from claimstream.schemas.readings import Entailment, Marks, Pair
from claimstream.text.parsed import Parsed, ParsedClaim, is_negation, same_figures
from claimstream.text.words import coverage

Answers = Mapping[Pair, Marks]


@dataclass(frozen=True)
class PreparedPassage:
    """One passage, or several read as one, set against the claim."""

    claim: ParsedClaim
    passage: Parsed
    """The whole passage, with its title."""
    premise: Premise
    question: Question
    """The claim against what the passage asserts."""
    debunked: list[Parsed]
    """What the passage calls false, where that is much like the claim."""
    mismatch: str | None = None
    """Why the passage cannot count, such as being about another year. None if it can."""
    foreign: bool = False
    """The claim is not in English."""

    @property
    def shares_subject(self) -> bool:
        if self.foreign:
            return foreign_scope.shares_subject(self.claim.text, self.passage)
        return scope.shares_subject(self.claim, self.passage)

    @property
    def is_read(self) -> bool:
        return bool(self.premise.asserted) and not self.mismatch

    @property
    def nli_pairs(self) -> list[Pair]:
        """The pairs that the reader must answer before the passage's stance is known."""
        denied = [] if self.mismatch else map(self._denied, self.debunked)
        return [self.question.pair] * self.is_read + [*denied]

    def with_denials(self, asserted: Entailment, answers: Answers) -> Entailment:
        """Amend the stance of what the passage asserts by what it calls false."""
        if denial := self.denial(answers):
            supports = min(asserted.supports, 1 - denial)
            return Entailment(supports=supports, refutes=max(asserted.refutes, denial))
        opposites = [text for text in self.debunked if is_negation(self.claim, text)]
        if opposites and not self.mismatch:
            return Entailment(supports=answers[self._denied(opposites[0])].refutes)
        return asserted

    def denial(self, answers: Answers) -> float:
        """Return the chance that the passage calls the claim false, or 0 if that is unlikely."""
        asked = [] if self.mismatch else self.debunked
        chances = [self._implies(text, answers[self._denied(text)]) for text in asked]
        return max((chance for chance in chances if chance > STANCES.likely), default=0.0)

    def _denied(self, debunked: Parsed) -> Pair:
        """Ask whether the claim implies the debunked text: only then does the denial refute it."""
        return Pair(self.claim.text, debunked.text)

    def _implies(self, denied: Parsed, answer: Entailment) -> float:
        """Return the chance that the claim implies what the passage denies.

        Shared words count too: the denied text may be a question, in which the model can fail to
        recognise the claim.
        """
        claim = self.claim
        alike = answer.refutes < STANCES.unlikely and len(claim.denials) == len(denied.denials)
        shared = min(coverage(denied.text, claim.text), coverage(claim.text, denied.text) + 0.2)
        restates = alike and shared >= 0.7 and same_figures(claim, denied)
        return max(answer.supports, min(shared, STANCES.firm) if restates else 0)
