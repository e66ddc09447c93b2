"""What to ask the NLI model about a passage, and which of its answers count."""

from collections.abc import Mapping
from dataclasses import dataclass

from claimstream.rules.calibration import STANCES
from claimstream.rules.evidence import foreign_scope, scope
from claimstream.rules.evidence.alignment import Alignment, same_figures
from claimstream.rules.evidence.premises import Premise
from claimstream.schemas.dossiers import Entailment, Grounds, Pair
from claimstream.text.parsed import Parsed, ParsedClaim, is_negation
from claimstream.text.words import WORD, content, coverage, stem

Answers = Mapping[Pair, Entailment]


@dataclass(frozen=True)
class PreparedPassage:
    """One passage, or several read as one, set against the claim or a part of it."""

    claim: ParsedClaim
    passage: Parsed
    """The whole passage, with its title."""
    premise: Premise
    alignment: Alignment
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
    def finds_no_fault(self) -> bool:
        """Whether the figures agree, and the passage has all the claim's words in their order."""
        is_denied_alike = len(self.claim.denials) == len(self.passage.denials)
        theirs = map(stem, WORD.findall(self.alignment.text))
        ours = (stem(word) for word in WORD.findall(self.claim.text) if content(word))
        return (
            self.alignment.figures == "agree" and is_denied_alike and all(w in theirs for w in ours)
        )

    @property
    def nli_pairs(self) -> list[Pair]:
        """The pairs that the NLI model must answer before `stance` can be called."""
        if self.mismatch:
            return []
        texts = [self.premise.text, self.alignment.text] if self.premise.asserted else []
        return [Pair(text, self.claim.text) for text in texts] + [*map(self._denied, self.debunked)]

    def stance(self, answers: Answers) -> Entailment:
        """Return the passage's stance, from the model's answers to `nli_pairs`."""
        if self.mismatch:
            return Entailment()
        supports, refutes = self._on_assertions(answers)
        if denial := self._denial(answers):
            return Entailment(supports=min(supports, 1 - denial), refutes=max(refutes, denial))
        if opposites := [text for text in self.debunked if is_negation(self.claim, text)]:
            return Entailment(supports=answers[self._denied(opposites[0])].refutes)
        return Entailment(supports=supports, refutes=refutes)

    def grounds(self, answers: Answers) -> Grounds | None:
        if self._denial(answers):
            return "denial"
        return "figures" if self._differs_only_in_figures(answers) else None

    def _denied(self, debunked: Parsed) -> Pair:
        """Ask whether the claim implies the debunked text: only then does the denial refute it."""
        return Pair(self.claim.text, debunked.text)

    def _denial(self, answers: Answers) -> float:
        asked = [] if self.mismatch else self.debunked
        chances = [self._implies(text, answers[self._denied(text)]) for text in asked]
        return max((chance for chance in chances if chance > STANCES.likely), default=0.0)

    def _implies(self, denied: Parsed, answer: Entailment) -> float:
        """Return the chance that the claim implies what the passage denies.

        Shared words count too: the denied text may be a question, in which the NLI model can fail
        to recognise the claim.
        """
        claim = self.claim
        alike = answer.refutes < STANCES.unlikely and len(claim.denials) == len(denied.denials)
        shared = min(coverage(denied.text, claim.text), coverage(claim.text, denied.text) + 0.2)
        restates = alike and shared >= 0.7 and same_figures(claim, denied)
        return max(answer.supports, min(shared, STANCES.firm) if restates else 0)

    def _differs_only_in_figures(self, answers: Answers) -> bool:
        aligned = answers.get(Pair(self.alignment.text, self.claim.text), Entailment())
        return self.alignment.figures == "differ" and aligned.supports > STANCES.likely

    def _on_assertions(self, answers: Answers) -> tuple[float, float]:
        if not self.premise.asserted:
            return 0, 0
        plain = answers[Pair(self.premise.text, self.claim.text)]
        aligned = answers[Pair(self.alignment.text, self.claim.text)]
        if self.alignment.figures == "agree":
            refutes = 0 if self.finds_no_fault else min(plain.refutes, aligned.refutes)
            return max(plain.supports, aligned.supports), refutes
        if self._differs_only_in_figures(answers):
            return min(plain.supports, 1 - aligned.supports), aligned.supports
        return plain.supports, plain.refutes
