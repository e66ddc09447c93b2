"""The versions of a fact, and where else each stands."""

import re
from typing import Literal, NamedTuple, Self

from rapidfuzz.distance import OSA

from claimstream.rules.reading.sameness import compare, is_alike, is_misspelled
from claimstream.rules.reading.source import Source, Vocabulary
from claimstream.text.details import Detail
from claimstream.text.names import is_country
from claimstream.text.numbers.quantities import CURRENCY_SIGNS, quantities
from claimstream.text.prose import Sentence
from claimstream.text.sentences import Span
from claimstream.text.words import DETERMINERS, WORD, stem

NEAR_ESTIMATES = 1.25
"""The ratio within which two estimates, as "about 20,000" and "over 22,000", do not conflict."""

_TERM = re.compile(rf"\d+(?:[.,]\d+)+|{WORD.pattern}")

Kind = Literal["figure", "name", "wording", "spelling", "quotation", "alteration"]


class Version(NamedTuple):
    """Some words of a sentence, and the detail that they are, if they are one."""

    sentence: Sentence
    span: Span
    detail: Detail | None

    @property
    def words(self) -> str:
        return self.span.of(self.sentence.text)

    def places_in(self, other: Sentence) -> list[Span]:
        if ours := self.detail:
            alike = (theirs for theirs in other.details if is_alike(ours, theirs))
            return [theirs.span for theirs in alike if compare(ours, theirs) == "agrees"]
        wanted, found = [word for word, _ in _stems(self.words)], _stems(other.text)
        runs = (found[at : at + len(wanted)] for at in range(len(found)) if wanted)
        same = (run for run in runs if [word for word, _ in run] == wanted)
        return [Span(run[0][1].start, run[-1][1].end) for run in same]

    def is_in(self, source: Source) -> bool:
        return any(map(self.places_in, source.sentences))


class Rivals(NamedTuple):
    """The checked sentence's version, and a source's."""

    ours: Version
    theirs: Version

    @classmethod
    def between(cls, first: Sentence, fault: Span, other: Sentence, rival: Span) -> Self:
        """Pair two spans, narrowed to two like details that differ if they hold such."""
        stated = [detail for detail in other.details if detail.span.overlaps(rival)]
        for ours in (detail for detail in first.details if detail.span.overlaps(fault)):
            # An age is a count in "Orr, 32", and a time in "32-year-old".
            alike = [detail for detail in stated if detail.kind == ours.kind]
            if alike and all(compare(ours, detail) != "agrees" for detail in alike):
                theirs = next((detail for detail in alike if is_alike(ours, detail)), alike[0])
                return cls(Version(first, ours.span, ours), Version(other, theirs.span, theirs))
        return cls(Version(first, fault, None), Version(other, rival, None))

    @property
    def kind(self) -> Kind:
        if not (self.ours.detail and self.theirs.detail):
            return "wording"
        if self.ours.detail.kind != "name":
            return "figure"
        is_a_letter_out = OSA.distance(self.ours.words, self.theirs.words) == 1
        # Two countries, or two bodies' initials, are a letter apart by chance.
        is_by_chance = self.ours.words.isupper() or is_country(self.ours.words.lower())
        is_respelled = is_a_letter_out or is_misspelled(self.ours.detail, self.theirs.detail)
        is_respelled = is_respelled and not is_by_chance
        return "spelling" if is_respelled else "name"

    @property
    def are_near_estimates(self) -> bool:
        first, other = (version.detail and version.detail.figure for version in self)
        if not (first and other) or first.kind == "date" or None not in (first.value, other.value):
            return False
        return max(first.low, other.low) <= NEAR_ESTIMATES * min(first.high, other.high)

    @property
    def are_in_other_currencies(self) -> bool:
        """No rate of exchange is known, so such sums neither agree nor differ."""
        sorts = {version.detail.sort for version in self if version.detail}
        return len(sorts) == 2 and sorts <= set(CURRENCY_SIGNS)

    def overlap(
        self, words: Vocabulary, sentence: Sentence, span: Span, *, of_both: bool = True
    ) -> float:
        """Return how like the words around a span are to those around our version, or either."""
        versions = self if of_both else self[:1]
        return max(
            words.context_overlap(one.sentence, one.span, sentence, span) for one in versions
        )


def are_one_version(first: str, other: str) -> bool:
    """Whether all the words of one are in the other, as with "Sánchez" and "Linda Sanchez"."""
    both = ({*map(_normal, _TERM.findall(words))} - DETERMINERS for words in (first, other))
    shorter, longer = sorted(both, key=len)
    return shorter <= longer


def _normal(term: str) -> str:
    """Return a word's stem, or a number's digits."""
    return next((f"{one.value:.12g}" for one in quantities(term) if one.value), stem(term))


def _stems(text: str) -> list[tuple[str, Span]]:
    words = (word for word in WORD.finditer(text) if word[0].lower() not in DETERMINERS)
    return [(stem(word[0]), Span(*word.span())) for word in words]
