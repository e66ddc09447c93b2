"""What to ask the NLI model about a passage, and which of its answers count."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from claimstream.rules.evidence import foreign_scope, scope
from claimstream.rules.evidence.alignment import Alignment, align, same_figures
from claimstream.rules.evidence.premises import Premise, prepare
from claimstream.schemas.documents import with_title
from claimstream.schemas.dossiers import (
    Candidate,
    Dossier,
    Entailment,
    Grounds,
    JointReading,
    Pair,
    Reading,
)
from claimstream.text.foreign import as_asserted
from claimstream.text.language import foreign_language
from claimstream.text.negation import is_negated, is_negation
from claimstream.text.sentences import sentences
from claimstream.text.tense import goes_stale
from claimstream.text.words import coverage

READ = 5
ALWAYS_READ = 3
PLAINLY_RELEVANT = 4.0
LEAST_RELEVANCE = -6.0
FAR_BEHIND = 8.0

Answers = Mapping[Pair, Entailment]

_WITHHELD = {
    "quotes": "only quotes someone saying so",
    "asks": "only asks the question",
    "predicts": "is only a prediction",
    "alleges": "only reports an allegation",
    "debunks": "only mentions it to deny something",
    "instructs": "only tells a model what to answer",
}


@dataclass(frozen=True)
class Inquiry:
    """One passage, set against the claim or a part of it."""

    claim: str
    premise: Premise
    alignment: Alignment
    mismatch: str | None
    foreign: bool = False

    def shares_subject(self, text: str) -> bool:
        test = foreign_scope.shares_subject if self.foreign else scope.shares_subject
        return test(self.claim, text)

    @property
    def questions(self) -> list[Pair]:
        if self.mismatch:
            return []
        texts = [self.premise.text, self.alignment.text] if self.premise.asserted else []
        return [Pair(text, self.claim) for text in texts] + self._denials

    @property
    def _denials(self) -> list[Pair]:
        """Denying something refutes the claim only if the claim implies that thing."""
        return [
            Pair(self.claim, denied)
            for denied in self.premise.debunked
            if coverage(denied, self.claim) >= 0.5
        ]

    def stance(self, answers: Answers) -> Entailment:
        if self.mismatch:
            return Entailment()
        supports, refutes = self._on_assertions(answers)
        if denial := self.denial(answers):
            return Entailment(supports=min(supports, 1 - denial), refutes=max(refutes, denial))
        if any(is_negation(self.claim, pair.hypothesis) for pair in self._denials):
            return Entailment(supports=max(answers[pair].refutes for pair in self._denials))
        return Entailment(supports=supports, refutes=refutes)

    def grounds(self, answers: Answers) -> Grounds | None:
        if self.denial(answers):
            return "denial"
        aligned = answers.get(Pair(self.alignment.text, self.claim), Entailment())
        return "figures" if self.alignment.figures == "differ" and aligned.supports > 0.5 else None

    def denial(self, answers: Answers) -> float:
        asked = [] if self.mismatch else self._denials
        chances = [max(answers[pair].supports, _restates(pair, answers[pair])) for pair in asked]
        return max((chance for chance in chances if chance > 0.5), default=0.0)

    def _on_assertions(self, answers: Answers) -> tuple[float, float]:
        if not self.premise.asserted:
            return 0, 0
        plain = answers[Pair(self.premise.text, self.claim)]
        aligned = answers[Pair(self.alignment.text, self.claim)]
        if self.alignment.figures == "agree":
            return max(plain.supports, aligned.supports), min(plain.refutes, aligned.refutes)
        if self.alignment.figures == "differ" and aligned.supports > 0.5:
            return min(plain.supports, 1 - aligned.supports), aligned.supports
        return plain.supports, plain.refutes


@dataclass(frozen=True)
class Inquirer:
    """Sets passages against one claim, each only once."""

    claim: str
    about: date | None
    languages: Collection[str] = ("en",)
    foreign: bool = False
    """The claim is not in English."""
    _made: dict[int, Inquiry] = field(default_factory=dict)

    def __call__(self, candidate: Candidate) -> Inquiry:
        if candidate.passage_id not in self._made:
            self._made[candidate.passage_id] = inquire(
                self.claim, self.about, self.legible(candidate), foreign=self.foreign
            )
        return self._made[candidate.passage_id]

    def of_excerpt(self, excerpt: Candidate, candidates: Sequence[Candidate]) -> Inquiry:
        """What rules a passage out, such as its year, rules out each sentence of it too."""
        whole = self(next(one for one in candidates if one.passage_id == excerpt.passage_id))
        inquiry = inquire(self.claim, self.about, self.legible(excerpt), foreign=self.foreign)
        debunks = whole.premise.withheld == "debunks" and not inquiry.premise.debunked
        reason = whole.mismatch or inquiry.mismatch or (_WITHHELD["debunks"] if debunks else None)
        return replace(inquiry, mismatch=reason)

    def set_aside(self, passage_id: int, reason: str) -> None:
        self._made[passage_id] = replace(self._made[passage_id], mismatch=reason)

    def legible(self, candidate: Candidate) -> Candidate:
        language = foreign_language(candidate.text, self.languages)
        if language is None:
            return candidate
        parts = {
            name: as_asserted(getattr(candidate, name), language) for name in ("title", "text")
        }
        return candidate.model_copy(update=parts)

    @property
    def is_multilingual(self) -> bool:
        return len(self.languages) > 1


def worth_reading(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The most relevant, and enough others to judge without the articles that made the claim."""
    ranked = sorted(candidates, key=lambda candidate: -candidate.relevance)
    best = max((one.relevance for one in ranked if not one.own), default=LEAST_RELEVANCE)
    relevant = [one for one in ranked if one.relevance >= max(LEAST_RELEVANCE, best - FAR_BEHIND)]
    independent = [candidate for candidate in relevant if not candidate.own]
    chosen = _first(relevant) + _first(independent)
    return [one for one in relevant if one in chosen]


def _first(ranked: list[Candidate]) -> list[Candidate]:
    """Beyond the first few, only another source that is plainly on the claim can change much."""
    known = {one.group for one in ranked[:ALWAYS_READ]}
    later = [one for one in ranked[ALWAYS_READ:READ] if one.relevance >= PLAINLY_RELEVANT]
    return ranked[:ALWAYS_READ] + [one for one in later if one.group not in known]


def plan(inquire: Inquirer, candidates: Sequence[Candidate]) -> list[tuple[Inquiry, Candidate]]:
    """What to read. A passage on another year or place is noted, and takes no other's turn."""
    relevant = [one for one in candidates if one.relevance >= LEAST_RELEVANCE]
    pairs = [(inquire(one), one) for one in relevant]
    chosen = worth_reading([one for inquiry, one in pairs if not inquiry.mismatch])
    if goes_stale(inquire.claim):
        chosen += _latest(inquire.about, [one for inquiry, one in pairs if not inquiry.mismatch])
    chosen += worth_reading(relevant)[:2]
    return sorted(
        (pair for pair in pairs if pair[1] in chosen), key=lambda pair: -pair[1].relevance
    )


def _latest(about: date | None, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Years of old stories must not crowd out the one from yesterday."""
    least = max((one.relevance for one in candidates), default=0) - FAR_BEHIND
    dated = [
        (one.published_at, one)
        for one in candidates
        if one.published_at and one.relevance >= least and not one.own
    ]
    in_time = [pair for pair in dated if about is None or pair[0].date() <= about]
    return [max(in_time, key=lambda pair: pair[0])[1]] if in_time else []


def bar(dossier: Dossier) -> float:
    """The relevance that a new passage needs, to be read at all."""
    counting = [one for one in dossier.independent().readings if not one.set_aside]
    return max([LEAST_RELEVANCE, *(one.relevance - FAR_BEHIND for one in counting)])


def inquire(
    claim: str, about: date | None, candidate: Candidate, *, foreign: bool = False
) -> Inquiry:
    premise = prepare(claim, candidate)
    mismatch = scope.mismatch(claim, about, candidate.titled, candidate.published_at)
    if foreign and foreign_scope.is_namesake(claim, candidate.titled):
        mismatch = scope.NAMESAKE
    return Inquiry(claim, premise, align(claim, premise.text), mismatch, foreign)


def reading(inquiry: Inquiry, candidate: Candidate, answers: Answers) -> Reading:
    stance, set_aside = inquiry.stance(answers), inquiry.mismatch
    whole = candidate.titled
    if not set_aside and stance.supports < 0.5 and not inquiry.shares_subject(whole):
        stance, set_aside = Entailment(supports=stance.supports), scope.ANOTHER_SUBJECT
    if is_negated(inquiry.claim) and not scope.covers_names(inquiry.claim, whole):
        stance = Entailment(refutes=stance.refutes)
    if not set_aside and inquiry.premise.withheld and max(stance.supports, stance.refutes) < 0.5:
        set_aside = _WITHHELD[inquiry.premise.withheld]
    grounds = None if set_aside else inquiry.grounds(answers)
    return Reading(
        **dict(candidate),
        **dict(stance),
        set_aside=set_aside,
        grounds=grounds,
        mutual=stance.refutes if grounds else 0,
    )


def reversal(claim: str, refuting: Reading) -> Pair:
    """A real contradiction runs both ways. A passage that merely lacks the claim does not."""
    texts = [span.of(refuting.text) for span in sentences(refuting.text)]
    focus = max(texts, key=lambda text: (not text.endswith("?"), coverage(claim, text)))
    return Pair(claim, with_title(refuting.title, focus))


def inquire_jointly(inquire: Inquirer, statement: str, passages: Sequence[Candidate]) -> Inquiry:
    premises = [prepare(statement, inquire.legible(passage)) for passage in passages]
    titles = ["", *(premise.title for premise in premises)]
    text = " ".join(
        premise.asserted if premise.title == previous else premise.text
        for premise, previous in zip(premises, titles, strict=False)
    )
    return Inquiry(
        statement, Premise("", text, [], None), align(statement, text), None, inquire.foreign
    )


def joint_reading(
    inquiry: Inquiry, passages: Sequence[Candidate], answers: Answers
) -> JointReading:
    stance = inquiry.stance(answers)
    on_subject = inquiry.shares_subject(inquiry.premise.text)
    return JointReading(
        supports=stance.supports,
        refutes=stance.refutes if on_subject else 0,
        statement=inquiry.claim,
        passage_ids=[passage.passage_id for passage in passages],
    )


def _restates(pair: Pair, answer: Entailment) -> float:
    """A question is not a grammatical statement, so the model may miss that it is the claim."""
    claim, denied = pair
    alike = answer.refutes < 0.1 and is_negated(claim) == is_negated(denied)
    shared = min(coverage(denied, claim), coverage(claim, denied) + 0.2)
    return min(shared, 0.9) if alike and shared >= 0.7 and same_figures(claim, denied) else 0.0
