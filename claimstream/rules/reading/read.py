"""Joins the reader's marks and the audit into what one source says of a sentence.

The audit overrules the marks where it is certain. Otherwise its findings, like the marks, are
features of one small fitted model, which gives the chances of support and of contradiction.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from claimstream.rules.calibration import READING, STANCES
from claimstream.rules.linear import Linear, logit
from claimstream.rules.reading.audit import Audit, Stated
from claimstream.rules.reading.question import Question
from claimstream.rules.reading.wording import Wording
from claimstream.schemas.readings import Marks, Reading
from claimstream.schemas.verdicts import Correction, Words
from claimstream.text.prose import Sentence
from claimstream.text.sentences import Span, covering
from claimstream.text.words import DETERMINERS, PREPOSITIONS, WORD, content, coverage

FEATURE_SET = 2
LONGEST_RIVAL = 8
"""The most words that a correction gives as the source's version."""


class Word(NamedTuple):
    """One of the checked text's own words, with its marks."""

    text: str
    span: Span
    confirmed: float
    contradicted: float


def amended(words: list[Word], found: Audit, stated: Stated | None) -> list[Word]:
    """Overrule the marks on one detail.

    The model sees well whether the source speaks of a detail, but not whether two figures or two
    spellings are the same.
    """
    own = [word for word in words if found.span.overlaps(word.span)]
    if not own:
        return words
    addressed = fmean(word.confirmed + word.contradicted for word in own)
    suspicion = max(word.contradicted for word in own)
    outcome = stated.agreement if stated else None
    if stated and is_certain(found, stated):
        marks = (addressed, 0.0) if outcome == "agrees" else (0.0, max(addressed, stated.overlap))
    elif found.is_accounted_for or is_alias(found, own):
        return words
    else:
        marks = 0.0, 0.0 if outcome == "unclear" and not found.is_denied else suspicion
    return [Word(word.text, word.span, *marks) if word in own else word for word in words]


def is_certain(found: Audit, stated: Stated) -> bool:
    """Whether code can tell by itself that the two details agree, or that they differ."""
    if stated == found.misspelling or stated.is_speaker:
        return True
    is_decided = stated.agreement == "agrees" or (
        stated.agreement == "differs" and not found.is_matched
    )
    is_a_number = found.detail.kind in ("figure", "years", "tally")
    return is_a_number and is_decided and stated.overlap >= READING.same_slot


def is_alias(found: Audit, words: Sequence[Word]) -> bool:
    """Whether the model is sure of a name that code cannot find, as "Mt Cook" for "Mount Cook"."""
    is_a_thing = found.detail.kind == "name" and found.detail.sort != "person"
    return is_a_thing and all(word.confirmed >= STANCES.firm for word in words)


def spread(marks: Marks, question: Question) -> Marks:
    """Make word marks of a plain NLI model's answer. It blames the words that the source lacks."""
    ours, theirs = question.ours, question.theirs
    said, stated = content(ours.text), content(theirs.text)
    differing = [found for found in question.audits if found.stated and not found.is_matched]
    # A figure is blamed before a name, since the parser takes many a foreign word for a name.
    figures = [found for found in differing if found.detail.kind != "name"]
    unmatched = [found.span for found in figures or differing]

    def blame(word: str, span: Span) -> float:
        return 1 if any(map(span.overlaps, unmatched)) else 0.4 if content(word) - stated else 0.1

    blames = [blame(word.text, word.origin) for word in ours.words]
    return Marks(
        supports=marks.supports,
        refutes=marks.refutes,
        confirmed=[marks.supports] * len(blames),
        contradicted=[marks.refutes * share / max(blames) for share in blames],
        rivals=[0.2 * bool(content(word.text) - said) for word in theirs.words],
    )


class Fault(NamedTuple):
    """The most suspect words of a clause, and the source's rival words."""

    span: Span
    words: str
    chance: float
    rival: Span
    source_says: str
    audit: Audit | None
    stated: Stated | None

    @property
    def is_certain(self) -> bool:
        """Whether code finds by itself that the two versions are of one thing, and differ."""
        found, stated = self.audit, self.stated
        return bool(
            found and stated and stated.agreement == "differs" and is_certain(found, stated)
        )

    @property
    def is_another_figure(self) -> bool:
        """Whether code finds that the two versions are different figures or dates."""
        stated = self.stated
        return bool(stated and stated.detail.kind != "name" and stated.agreement == "differs")


class Answer:
    """A question with the model's marks, as the audit has amended them."""

    def __init__(self, question: Question, marks: Marks) -> None:
        self.question = question
        self._is_plain = not marks.confirmed
        self.marks = spread(marks, question) if self._is_plain else marks
        marked = zip(
            question.ours.words, self.marks.confirmed, self.marks.contradicted, strict=True
        )
        self.words = [
            Word(piece.text, piece.origin, confirmed, contradicted)
            for piece, confirmed, contradicted in marked
            if not piece.is_context
        ]
        self.fault = cache(self._fault)
        """Return the most suspect words in a span, or None if it has no words."""
        for found in question.audits:
            self.words = amended(self.words, found, self._counterpart(found))

    def read(self, span: Span, model: Linear) -> Reading:
        """Return what the source says of the words in the span: the sentence, or a clause of it."""
        fault = self.fault(span)
        if fault is None:
            return Reading()
        if self._is_plain and not self.question.in_article:
            # A lone claim is what a plain NLI model was trained on, and may be in any language.
            supports = min(self.marks.supports, 1 - fault.chance)
            chances = {"supports": supports, "refutes": fault.chance}
            # A contradiction is firm once code has found the two figures that differ.
            if fault.is_another_figure and fault.chance > STANCES.likely:
                chances = {"supports": 0, "refutes": max(fault.chance, STANCES.firm)}
        else:
            chances = model.predict(self.features(span))
        runs = groupby(self._within(span), lambda word: word.confirmed >= STANCES.likely)
        confirmed = [list(run) for is_confirmed, run in runs if is_confirmed]
        if fault.is_certain:
            chances = {"supports": 0, "refutes": max(chances["refutes"], fault.chance)}
        elif self._is_in_another_role(fault):
            chances = chances | {"refutes": min(chances["refutes"], STANCES.unlikely)}
        start, end = fault.span
        correction = Correction(start=start, end=end, source_says=fault.source_says)
        return Reading(
            supports=round(chances["supports"], 4),
            refutes=round(chances["refutes"], 4),
            confirmed=[Words(start=run[0].span.start, end=run[-1].span.end) for run in confirmed],
            lacks=[
                found.words
                for found in self.question.unaccounted
                if span.overlaps(found.span)
                and (self._is_plain or not is_alias(found, self._within(found.span)))
            ],
            correction=correction if fault.chance >= STANCES.unlikely else None,
        )

    def features(self, span: Span) -> dict[str, float]:
        fault, question = self.fault(span), self.question
        assert fault
        telling = [word for word in self._within(span) if content(word.text)] or self._within(span)
        rival = sentence_at(fault.rival, question.excerpt)
        context = content(question.ours.text) - content(fault.words)
        shares = question.source.share(context, content(rival.reading() if rival else ""))
        is_speaker = any(
            fault.span.overlaps(ours.speaker.words.moved(ours.span.start))
            for ours in question.sentences
            if ours.speaker and ours.speaker.words
        )
        # These say whether a contradiction is believable, so they count as far as there is one.
        about = {
            "figure_differs": fault.is_another_figure,
            "rest_confirmed": self.rest_confirmed(fault),
            "rival_shares": shares,
            "speaker_differs": is_speaker * shares,
            "same_slot": self.slot_overlap(fault),
            "like_details": fault.stated is not None,
            "source_has_both": question.source.has_phrase(WORD.findall(fault.words)),
        }
        found = {
            "bias": 1,
            "suspicion": logit(fault.chance),
            "least_confirmed": logit(min(word.confirmed for word in telling)),
            "mean_confirmed": logit(fmean(word.confirmed for word in telling)),
            "shared_words": coverage(question.ours.text, question.theirs.text),
            "entailment": logit(self.marks.supports),
            "contradiction": logit(self.marks.refutes),
        } | {name: value * fault.chance**0.5 for name, value in about.items()}
        # A plain NLI model's marks mean less, so they have weights of their own.
        return {"plain " * self._is_plain + name: value for name, value in found.items()}

    def rest_confirmed(self, fault: Fault) -> float:
        """Return the mean chance that the source has each of the words outside the fault."""
        others = [word for word in self.words if not fault.span.holds(word.span)] or self.words
        return fmean(word.confirmed for word in others)

    def slot_overlap(self, fault: Fault) -> float:
        """Return how alike the words around the two versions are, from 0 to 1."""
        ours = sentence_at(fault.span, self.question.sentences)
        theirs = sentence_at(fault.rival, self.question.excerpt)
        if not (ours and theirs):
            return 0
        spans = fault.span.moved(-ours.span.start), fault.rival.moved(-theirs.span.start)
        return self.question.source.context_overlap(ours, spans[0], theirs, spans[1])

    def _is_in_another_role(self, fault: Fault) -> bool:
        """Whether only one version is who did it: "opened by a queen", and "opened to traffic"."""
        ours = _preposition_before(fault.span, self.question.sentences)
        theirs = _preposition_before(fault.rival, self.question.excerpt)
        return bool(ours and theirs and not fault.stated) and (ours == "by") != (theirs == "by")

    def _fault(self, span: Span) -> Fault | None:
        words = self._within(span)
        if not words:
            return None
        first, last = _peak([word.contradicted for word in words], len(words))
        found = Span(words[first].span.start, words[last].span.end)
        audits = [one for one in self.question.audits if one.span.overlaps(found)]
        found = covering([found, *(one.span for one in audits)])
        alone = audits[0] if len(audits) == 1 else None
        stated = self._counterpart(alone) if alone else None
        rival, says = self._rival
        if stated and self._is_plain:
            rival, says = stated.span, stated.words
        if not (alone and stated and (stated.span.overlaps(rival) or is_certain(alone, stated))):
            stated = None
        elif alone.span == found or is_certain(alone, stated):
            found, rival, says = alone.span, stated.span, stated.words
        chance = max(word.contradicted for word in words)
        return Fault(found, _written(found, self.question.ours), chance, rival, says, alone, stated)

    def _within(self, span: Span) -> list[Word]:
        return [word for word in self.words if span.overlaps(word.span)]

    def _counterpart(self, found: Audit) -> Stated | None:
        """Return the source's detail that stands in the place of the audited one."""

        def fit(stated: Stated) -> float:
            marked = zip(self.question.theirs.words, self.marks.rivals, strict=True)
            marks = [mark for word, mark in marked if stated.span.overlaps(word.origin)]
            return stated.overlap + max(marks, default=0)

        speaker = next((stated for stated in found.stated if stated.is_speaker), None)
        return speaker or found.misspelling or max(found.stated, key=fit, default=None)

    @cached_property
    def _rival(self) -> tuple[Span, str]:
        theirs = self.question.theirs
        places = [Span(*word.span()) for word in WORD.finditer(theirs.text)]
        if not places:
            return Span(0, 0), ""
        # The rival words are those of one sentence.
        marked = list(zip(theirs.words, self.marks.rivals, strict=True))
        best = sentence_at(max(marked, key=lambda one: one[1])[0].origin, self.question.excerpt)
        chances = [mark if best and best.span.holds(word.origin) else -1 for word, mark in marked]
        first, last = _peak(chances, LONGEST_RIVAL)
        shown = Span(places[first].start, places[last].end)
        details = (
            theirs.shown(detail.span.moved(sentence.span.start))
            for sentence in self.question.excerpt
            for detail in sentence.details
            if detail.span.moved(sentence.span.start).overlaps(theirs.origin(shown))
        )
        shown = covering([shown, *filter(None, details)])
        says = shown.of(theirs.text).strip()
        return theirs.origin(shown), says + ")" * (says.count("(") > says.count(")"))


def sentence_at(span: Span, sentences: Sequence[Sentence]) -> Sentence | None:
    return next((sentence for sentence in sentences if span.end <= sentence.span.end), None)


def _preposition_before(span: Span, sentences: Sequence[Sentence]) -> str | None:
    sentence = sentence_at(span, sentences)
    before = sentence.text[: max(span.start - sentence.span.start, 0)] if sentence else ""
    words = [word for word in WORD.findall(before.lower()) if word not in DETERMINERS]
    return words[-1] if words and words[-1] in PREPOSITIONS else None


def _peak(chances: Sequence[float], longest: int) -> tuple[int, int]:
    """Return the first and last places of the run around the highest chance, down to half of it."""
    first = last = chances.index(max(chances))
    while last - first + 1 < longest:
        before = chances[first - 1] if first else -1
        after = chances[last + 1] if last + 1 < len(chances) else -1
        if max(before, after) < max(chances) / 2:
            break
        first, last = (first - 1, last) if before > after else (first, last + 1)
    return first, last


def _written(span: Span, wording: Wording) -> str:
    return (wording.shown(span) or Span(0, 0)).of(wording.text)
