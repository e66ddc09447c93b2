"""Sets passages against a claim: what to ask the reader, and which of its answers count."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Self

from claimstream.rules.calibration import STANCES
from claimstream.rules.evidence import hoaxes, premises, quotes, scope
from claimstream.rules.evidence.premises import Premise, prepare
from claimstream.rules.linear import Linear
from claimstream.rules.reading.question import Question
from claimstream.rules.reading.read import Answer
from claimstream.rules.reading.source import Source
from claimstream.schemas.dossiers import Candidate, JointReading, PassageReading
from claimstream.schemas.readings import Entailment, Marks, Pair, Reading
from claimstream.text.grammar import Parse
from claimstream.text.language import as_asserted, foreign_language
from claimstream.text.parsed import Parsed, ParsedClaim, is_negation, same_figures
from claimstream.text.rebuttals import without_declined
from claimstream.text.words import coverage

Answers = Mapping[Pair, Marks]

_WITHHELD = {
    "quotes": "only quotes someone saying so",
    "asks": "only asks the question",
    "predicts": "is only a prediction",
    "hedges": "only says that it may be so",
    "alleges": "only reports an allegation",
    "debunks": "only mentions it to deny something",
    "instructs": "only tells a model what to answer",
}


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
            return scope.shares_foreign_subject(self.claim.text, self.passage)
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


@dataclass(frozen=True)
class ClaimEvidence:
    """One claim and its candidate passages. Calling it with a passage gives a `PreparedPassage`.

    Each passage is parsed when it is first asked for. That blocks, so keep it off the event loop.
    """

    claim: ParsedClaim
    about: date | None
    candidates: Sequence[Candidate]
    parse: Parse
    model: Linear
    """Turns the reader's marks into a stance."""
    languages: Collection[str] = ("en",)
    foreign: bool = False
    """The claim is not in English."""
    _prepared: dict[int, PreparedPassage] = field(default_factory=dict)

    def __call__(self, candidate: Candidate) -> PreparedPassage:
        if candidate.passage_id not in self._prepared:
            self._prepared[candidate.passage_id] = self._prepare(candidate)
        return self._prepared[candidate.passage_id]

    def of_excerpt(self, excerpt: Candidate) -> PreparedPassage:
        """Prepare part of a passage. Whatever rules out the passage also rules out the part."""
        whole = self(
            next(
                candidate
                for candidate in self.candidates
                if candidate.passage_id == excerpt.passage_id
            )
        )
        prepared = self._prepare(excerpt)
        debunks = whole.premise.withheld == "debunks" and not prepared.premise.debunked
        reason = whole.mismatch or prepared.mismatch or (_WITHHELD["debunks"] if debunks else None)
        return replace(prepared, mismatch=reason)

    def jointly(self, passages: Sequence[Candidate]) -> PreparedPassage:
        """Set several passages, read as one, against the claim."""
        premises = [self(passage).premise for passage in passages]
        openings = ["", *(premise.opening for premise in premises)]
        text = " ".join(
            premise.asserted if premise.opening == previous else premise.text
            for premise, previous in zip(premises, openings, strict=False)
            if premise.asserted
        )
        joined, premise = Parsed(text, self.parse), Premise("", text, [], None)
        question = self.question(joined, passages)
        return PreparedPassage(self.claim, joined, premise, question, [], foreign=self.foreign)

    def question(self, text: Parsed, passages: Sequence[Candidate]) -> Question:
        """Set the claim against a text from these passages.

        Their documents' dates, and whatever else was found in them, may give a name or a day.
        """
        documents = {passage.document_id for passage in passages}
        elsewhere = [other.titled for other in self.candidates if other.document_id in documents]
        elsewhere += [
            f"{one.published_at:%A %B} {one.published_at.day} {one.published_at:%B %Y}"
            for one in passages
            if one.published_at
        ]
        # An article's claim is read with a date for its "Tuesday", so a source's must be too.
        sentences = []
        for sentence in text.sentences:
            dates = [one for one in sentence.dates if one.meaning in self.claim.text]
            elsewhere += [one.meaning for one in dates]
            sentences.append(replace(sentence, references=[*sentence.references, *dates]))
        return Question(self.claim.sentences, sentences, Source(sentences, " ".join(elsewhere)))

    def setting_aside(self, reasons: Mapping[int, str]) -> Self:
        """Return this evidence with some prepared passages ruled out, each for its reason."""
        ruled_out = {
            passage_id: replace(self._prepared[passage_id], mismatch=reason)
            for passage_id, reason in reasons.items()
        }
        return replace(self, _prepared=self._prepared | ruled_out)

    def initial_reading(self, candidate: Candidate) -> PassageReading:
        """Return a reading with what code can say of a passage before a model has read it."""
        prepared = self(candidate)
        lacks = dict.fromkeys(found.words for found in prepared.question.unaccounted)
        return PassageReading(
            **dict(candidate),
            # In another language, only the figures can be looked for.
            lacks=[words for words in lacks if not self.foreign or any(map(str.isdigit, words))],
            coverage=self.claim.share_in(prepared.passage.text),
            calls_it_a_hoax=not prepared.mismatch
            and hoaxes.calls_it_a_hoax(self.claim, candidate, self.parse),
        )

    def reading(
        self, prepared: PreparedPassage, candidate: Candidate, answers: Answers
    ) -> PassageReading:
        reading, asserted = self.initial_reading(candidate), Reading()
        if prepared.is_read:
            answer = Answer(prepared.question, answers[prepared.question.pair])
            asserted = answer.read(self.claim.span, self.model)
            reading.lacks = [words for words in reading.lacks if words in asserted.lacks]
            fault = answer.fault(self.claim.span)
            if asserted.side == "refutes" and fault and fault.is_another_figure:
                reading.grounds = "figures"
        stance, set_aside = prepared.with_denials(asserted, answers), prepared.mismatch
        supports, refutes = stance.supports, stance.refutes
        if not set_aside and supports < STANCES.likely and not prepared.shares_subject:
            refutes, set_aside = 0, scope.ANOTHER_SUBJECT
        is_english_denial = self.claim.denials and not self.foreign
        if is_english_denial and not scope.covers_names(self.claim, prepared.passage):
            supports = 0.0
        if not set_aside and stance.side == "supports" and self.only_repeats_it(candidate):
            supports, set_aside = 0, "only repeats a story that it calls false"
        if not set_aside and prepared.premise.withheld and max(supports, refutes) < STANCES.likely:
            set_aside = _WITHHELD[prepared.premise.withheld]
        reading.supports, reading.refutes, reading.set_aside = supports, refutes, set_aside
        if set_aside:
            reading.grounds = None
        elif prepared.denial(answers):
            reading.grounds = "denial"
        else:
            reading.confirmed, reading.correction = asserted.confirmed, asserted.correction
        return reading

    def joint_readings(
        self, prepared: PreparedPassage, passages: Sequence[Candidate], answers: Answers
    ) -> list[JointReading]:
        """Return the joint reading of the claim, and then of each part if it has several."""
        answer = Answer(prepared.question, answers[prepared.question.pair])
        parts = self.claim.parts if len(self.claim.parts) > 1 and not self.foreign else []
        ids, found = [passage.passage_id for passage in passages], []
        for span in (self.claim.span, *parts):
            read = answer.read(span, self.model)
            read.refutes *= prepared.shares_subject
            found.append(
                JointReading(**dict(read), statement=span.of(self.claim.text), passage_ids=ids)
            )
        return found

    def only_repeats_it(self, candidate: Candidate) -> bool:
        """Whether any candidate from the same document calls the claim a hoax."""
        return any(
            hoaxes.calls_it_a_hoax(self.claim, other, self.parse)
            for other in self.candidates
            if other.document_id == candidate.document_id
        )

    def deciding(self, candidate: Candidate) -> str:
        passed_over = self(candidate).premise.passed_over
        return quotes.deciding(self.claim, candidate.text, passed_over).of(candidate.text)

    @property
    def is_multilingual(self) -> bool:
        return len(self.languages) > 1

    def _prepare(self, candidate: Candidate) -> PreparedPassage:
        claim = self.claim
        readable, only_said = premises.as_reported(self._readable(candidate), claim)
        passage, premise = Parsed(readable.titled, self.parse), prepare(claim, readable, self.parse)
        mismatch = scope.mismatch(claim, self.about, passage, candidate.published_at)
        if self.foreign and mismatch in (None, scope.NAMESAKE):
            mismatch = scope.NAMESAKE if scope.is_foreign_namesake(claim.text, passage) else None
        mismatch = mismatch or only_said
        rest = without_declined(candidate.text)
        if rest != candidate.text and claim.share_in(rest) < claim.share_in(candidate.text):
            mismatch = mismatch or "is a form that does not answer yes to it"
        debunked = [
            Parsed(text, self.parse)
            for text in premise.debunked
            if coverage(text, claim.text) >= 0.5
        ]
        published = candidate.published_at and candidate.published_at.date()
        question = self.question(Parsed(premise.text, self.parse, published), [candidate])
        return PreparedPassage(claim, passage, premise, question, debunked, mismatch, self.foreign)

    def _readable(self, candidate: Candidate) -> Candidate:
        language = foreign_language(candidate.text, self.languages)
        if language is None:
            return candidate
        readable = candidate.model_copy()
        readable.title = as_asserted(candidate.title, language)
        readable.text = as_asserted(candidate.text, language)
        return readable
