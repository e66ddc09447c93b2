"""Indexes a given source by its words, and chooses what to read of it for one sentence."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from claimstream.rules.calibration import READING
from claimstream.rules.reading.question import Question
from claimstream.rules.reading.quotations import Verbatim
from claimstream.rules.reading.read import Answer
from claimstream.rules.reading.source import Source, Vocabulary, find
from claimstream.rules.stories.pool import Report, Vectors
from claimstream.schemas.readings import Peer
from claimstream.text import prose
from claimstream.text.grammar import Parse
from claimstream.text.prose import Sentence
from claimstream.text.sentences import Span, sentences
from claimstream.text.turns import known_turns, turns
from claimstream.text.words import content

READ_WHOLE = 120
"""A source of up to so many sentences is parsed as one, so that each "she" in it is resolved."""
PART = 8
"""The sentences in each part of a longer one."""
PARTS_SEARCHED = 6

SOURCES_SEARCHED = 3
MOST_LOOKS = 3
"""The most excerpts that the model reads for one sentence."""


class GivenText:
    def __init__(self, peer: Peer, parse: Parse) -> None:
        self.peer, self._parse = peer, parse
        known = known_turns(peer.locators)
        self._turns, self._is_timed = turns(peer.text, sentences(peer.text), known), bool(known)
        self.labels = {label for _, label in self._turns if label}
        """The names that the source, if it is a transcript, has for its speakers."""
        self._part_length = PART if len(self._turns) > READ_WHOLE else READ_WHOLE
        self._parts: dict[int, list[Sentence]] = {}
        words = [content(span.of(peer.text)) for span, _ in self._turns]
        self._vocabulary = Vocabulary(words)
        self._holders = defaultdict(list)
        for place, own in enumerate(words):
            for word in own:
                self._holders[word].append(place)

    @cached_property
    def verbatim(self) -> Verbatim:
        return Verbatim(self.peer.text)

    def share(self, words: set[str]) -> float:
        """Return the largest share of the words that any one sentence has."""
        return max(self._scores(words).values(), default=0) / (self._vocabulary.rarity(words) or 1)

    def near(self, words: set[str]) -> Source:
        """Return the parts that have most of the words. Those found already count for less."""
        chosen, faded = {0} if self._part_length == READ_WHOLE else set(), set[str]()
        for _ in range(PARTS_SEARCHED):
            scores = self._scores(words, faded)
            unread = (place for place in scores if place // self._part_length not in chosen)
            if (best := max(unread, key=lambda place: (scores[place], -place), default=-1)) >= 0:
                chosen.add(best // self._part_length)
                faded |= content(self._turns[best][0].of(self.peer.text))
        return Source(self._sentences(sorted(chosen)), self.peer.text)

    def at(self, span: Span) -> list[Sentence]:
        """Return the sentences that the span touches."""
        first, last = (
            max(bisect_right(self._turns, at, key=lambda turn: turn[0].start) - 1, 0)
            for at in (span.start, span.end - 1)
        )
        parts = range(first // self._part_length, last // self._part_length + 1)
        return [sentence for sentence in self._sentences(parts) if sentence.span.overlaps(span)]

    def _scores(self, words: set[str], faded: Iterable[str] = ()) -> dict[int, float]:
        scores: dict[int, float] = defaultdict(float)
        for word in sorted(words):
            weight = self._vocabulary.rarity([word]) / (2 if word in faded else 1)
            for place in self._holders.get(word, ()):
                scores[place] += weight
        return scores

    def _sentences(self, parts: Iterable[int]) -> list[Sentence]:
        return [sentence for part in parts for sentence in self._part(part)]

    def _part(self, number: int) -> list[Sentence]:
        if number not in self._parts:
            spoken = self._turns[number * self._part_length :][: self._part_length]
            day = self.peer.published_at and self.peer.published_at.date()
            found = prose.analyse(
                self.peer.text, spoken, self._parse, day, is_transcript=self._is_timed
            )
            self._parts.setdefault(number, found)
        return self._parts[number]


class Look(NamedTuple):
    """An excerpt of a source, as the model has read it."""

    peer: Peer
    answer: Answer


def likeliest(fact: Sentence, sources: Sequence[GivenText]) -> list[GivenText]:
    words = content(fact.reading())
    return sorted(sources, key=lambda source: -source.share(words))[:SOURCES_SEARCHED]


def next_question(
    fact: Sentence,
    vector: Vectors,
    reports: Sequence[Report],
    looks: Sequence[Look],
    wanted: set[str],
) -> tuple[Peer, Question] | None:
    """Choose an excerpt on the whole sentence, and then others on the words still `wanted`.

    A draft's sentence often draws on several places, and on more than one source.
    """
    if len(looks) >= MOST_LOOKS or (looks and not wanted):
        return None
    words = content(fact.reading())
    read = {sentence for look in looks for sentence in look.answer.question.excerpt}
    best: tuple[float, Report, list[float]] | None = None
    for report in reports:
        source, cosines = report.source, []
        for sentence, among, cosine in zip(
            source.sentences, source.words, report.vectors @ vector, strict=True
        ):
            is_new = sentence not in read
            cosines.append(float(cosine) + is_new * source.share(wanted, among) / 2)
            score = cosines[-1] + source.share(words, among)
            if is_new and (wanted & among or not looks) and (best is None or score > best[0]):
                best = score, report, cosines
    if best is None or best[0] < READING.worth_adding:
        return None
    _, report, cosines = best
    excerpt = find(fact, cosines, report.source)
    if read.issuperset(excerpt):
        return None
    return report.peer, Question([fact], excerpt, report.source, in_article=True)
