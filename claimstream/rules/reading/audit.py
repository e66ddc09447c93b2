"""Checks a sentence's figures, dates and names against a source in code, which does so exactly."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from claimstream.rules.calibration import READING
from claimstream.rules.reading.sameness import compare, is_alike, is_misspelled
from claimstream.rules.reading.source import Source
from claimstream.text.details import Detail
from claimstream.text.numbers.amounts import changes, is_size_of_change
from claimstream.text.numbers.figures import Agreement, agreement
from claimstream.text.prose import Sentence
from claimstream.text.references import Reference
from claimstream.text.sentences import Span
from claimstream.text.words import WORD, fold

MOST_DETAILS = 24
"""The most details of one sentence that are compared, so that a table of figures takes no age.
The rest are never accounted for."""
SAME_QUOTATION = 7
"""Two people do not say so many words in a row alike by chance."""


class Stated(NamedTuple):
    """A detail of the source that could stand for the claimed one."""

    detail: Detail
    span: Span
    """Its place in the source."""
    words: str
    agreement: Agreement
    overlap: float
    """How alike the words around the two details are, from 0 to 1."""
    is_speaker: bool = False
    """The source has this person say the very words that the sentence quotes."""


@dataclass(frozen=True)
class Audit:
    """What code can say of one detail of the sentence."""

    detail: Detail
    span: Span
    """Its place in the checked text."""
    words: str
    stated: list[Stated]
    """The excerpt's like details, the one in the most similar place first."""
    is_known: bool
    """The source has it, if only outside the excerpt."""
    is_denied: bool
    """A "not" comes before it."""
    is_spelled_out: bool = False
    """One sentence has all its words, though as no like detail: "79 work-hours" for "79 hours"."""

    @property
    def is_matched(self) -> bool:
        return any(stated.agreement == "agrees" for stated in self.stated)

    @property
    def is_accounted_for(self) -> bool:
        """A figure must be in the excerpt, while a name or a date may stand elsewhere.

        A group, such as "Texan" or "Democratic", has too many wordings to look for.
        """
        is_elsewhere = self.is_known and self.detail.kind != "figure"
        return self.is_matched or is_elsewhere or self.is_spelled_out or self.detail.sort == "group"

    @property
    def misspelling(self) -> Stated | None:
        near = (stated for stated in self.stated if is_misspelled(self.detail, stated.detail))
        return None if self.is_known else next(near, None)

    @property
    def swap(self) -> Reference | None:
        """What puts the source's figure in the claimed one's words, if the two agree.

        A model would take "1.2 km" and "1,200 metres" for a contradiction.
        """
        if not (self.detail.figure and self.stated) or self.stated[0].agreement != "agrees":
            return None
        if any(self.words.lower() in stated.words.lower() for stated in self.stated):
            return None
        is_change = self.stated[0].words.startswith(("from ", "to "))
        return Reference(self.stated[0].span, self.words, "by " * is_change + self.words)


def audit(sentence: Sentence, excerpt: Sequence[Sentence], source: Source) -> list[Audit]:
    found = []
    for claimed in sentence.details[:MOST_DETAILS]:
        is_denied = any(denial.end <= claimed.span.start for denial in sentence.denials)
        stated = [
            Stated(
                detail,
                detail.span.moved(theirs.span.start),
                detail.span.of(theirs.text),
                _agreement(claimed, detail, is_denied=is_denied),
                source.context_overlap(sentence, claimed.span, theirs, detail.span),
            )
            for theirs in excerpt
            for detail in _comparable(claimed, sentence, theirs)
        ]
        stated += _speakers(claimed, sentence, excerpt)
        # Of two figures in much the same place, the one that agrees is the one that is meant.
        stated.sort(key=lambda one: -one.overlap - (one.agreement == "agrees") / 4)
        words = claimed.span.of(sentence.text)
        is_written = claimed.kind == "years" and source.has_phrase(WORD.findall(words))
        span = claimed.span.moved(sentence.span.start)
        is_known, own = is_written or source.has(claimed), set(WORD.findall(fold(words)))
        is_spelled_out = (claimed.kind == "figure" and len(own) > 1 and not stated) and any(
            own <= set(WORD.findall(fold(theirs.text))) for theirs in excerpt
        )
        found.append(Audit(claimed, span, words, stated, is_known, is_denied, is_spelled_out))
    unchecked = sentence.details[MOST_DETAILS:]
    return found + [
        Audit(
            one, one.span.moved(sentence.span.start), one.span.of(sentence.text), [], False, False
        )
        for one in unchecked
    ]


def _speakers(claimed: Detail, ours: Sentence, excerpt: Sequence[Sentence]) -> Iterator[Stated]:
    """If the detail names who is quoted, yield whoever else the source gives those words to."""
    speaker = ours.speaker
    if not (speaker and speaker.words and speaker.is_named and speaker.words.holds(claimed.span)):
        return
    if claimed.sort != "person":
        return
    for theirs in excerpt:
        other = theirs.speaker
        is_joint = claimed.key[-1] in map(fold, WORD.findall(theirs.reading()))
        if other and other.is_person and not is_joint and _quote_alike(ours, theirs):
            span = other.words or Span(0, len(theirs.text))
            name = Detail("name", span, tuple(map(fold, WORD.findall(other.name))), "person")
            # Who "he" is may have been resolved wrongly.
            overlap = 1.0 if other.is_named else READING.same_slot
            place, outcome = span.moved(theirs.span.start), compare(claimed, name)
            yield Stated(name, place, other.name, outcome, overlap, is_speaker=True)


def _quote_alike(ours: Sentence, theirs: Sentence) -> bool:
    first, other = (
        WORD.findall(fold(" ".join(span.of(one.text) for span in one.quotations)))
        for one in (ours, theirs)
    )
    return SequenceMatcher(None, first, other).find_longest_match().size >= SAME_QUOTATION


def _agreement(claimed: Detail, stated: Detail, *, is_denied: bool) -> Agreement:
    """That a bridge opened in 1974 does not contradict that it did not open in 1991."""
    outcome = compare(claimed, stated)
    return "unclear" if outcome == "differs" and is_denied and claimed.kind != "name" else outcome


def _comparable(claimed: Detail, ours: Sentence, theirs: Sentence) -> Iterator[Detail]:
    """A rise "by 50%" is compared with the size of a rise "from 4% to 6%", and with neither end."""
    stated = theirs.details[:MOST_DETAILS]
    if claimed.figure and is_size_of_change(claimed.figure, ours.text):
        moves = changes([detail.figure for detail in stated if detail.figure], theirs.text)
        stated = [one for one in stated if not any(one.figure in move.ends for move in moves)]
        for sizes in (move.sizes for move in moves):
            # People say "by 2%" for two percentage points, which is neither right nor wrong.
            in_points = [size for size in sizes if size.kind == "points"]
            if any(agreement(claimed.figure, size) != "differs" for size in in_points):
                sizes = in_points
            stated += [
                Detail("figure", Span(size.start, size.end), sort=size.kind, figure=size)
                for size in sizes
            ]
    return (detail for detail in stated if is_alike(claimed, detail))
