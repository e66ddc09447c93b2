"""Finds the sentences of another report that may say what a clause of the article says."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from claimstream.rules.calibration import COMPARISON
from claimstream.rules.stories.clauses import Clause
from claimstream.text.details import Detail
from claimstream.text.prose import Sentence
from claimstream.text.words import content, stem

NEAREST = 3
PREMISE_CHARACTERS = 600
WORTH_ADDING = 0.12
"""The share of a clause's words that a second sentence must bring, to be read with the first."""
NEAR_BY_ITSELF = 0.6
"""The score at which the second nearest sentence is read with the first, whatever it adds."""
PROTAGONIST = 0.25
"""The share of a report's sentences that must name someone for it to be about them."""
LEAST_MENTIONS = 4

Vector = Sequence[float]


def as_premise(sentence: Sentence) -> str:
    """Return the sentence for an NLI model, with its speaker if an earlier sentence names them."""
    speaker = sentence.speaker
    return (
        f"{speaker.name} said: {sentence.reading()}"
        if speaker and not speaker.words
        else sentence.reading()
    )


class Source:
    """Another report, ready to be searched for what the article says."""

    def __init__(
        self,
        text: str,
        sentences: Sequence[Sentence],
        vectors: Sequence[Vector],
        article: Sequence[Sentence],
    ) -> None:
        self.text = text
        self.sentences = sentences
        self.vectors = np.array(vectors)
        self.words = [content(as_premise(sentence)) for sentence in sentences]
        self._holders = Counter(word for words in self.words for word in words)
        self._article = {sentence: content(as_premise(sentence)) for sentence in article}
        self._best_shares: dict[int, float] = {}

    def premise(self, places: Iterable[int]) -> str:
        return " ".join(as_premise(self.sentences[place]) for place in sorted(places))

    def weight(self, words: Iterable[str]) -> float:
        """Sum the words' rarity in this report: a common word says little of which sentence is
        meant.
        """
        count = len(self.sentences) + 2
        return sum(math.log(count / (max(self._holders[word], 1) + 0.5)) for word in sorted(words))

    def has_words(self, words: Iterable[str]) -> bool:
        return all(word in self._holders for word in words)

    def is_all_over(self, name: Detail) -> bool:
        """Whether the name is so common in the report that being near a sentence shows nothing."""
        holders = self._holders[stem(name.key[-1])]
        return holders >= max(LEAST_MENTIONS, PROTAGONIST * len(self.sentences))

    def share(self, words: set[str], among: set[str]) -> float:
        return self.weight(words & among) / (self.weight(words) or 1)

    def is_best_matched_by(self, place: int, sentence: Sentence) -> bool:
        """Whether no other sentence of the article has more of the words at that place."""
        words = self.words[place]
        if place not in self._best_shares:
            self._best_shares[place] = max(self.share(words, own) for own in self._article.values())
        return self.share(words, self._article[sentence]) >= self._best_shares[place]


@dataclass(frozen=True)
class Pairing:
    clause: Clause
    nearest: list[int]
    """The places of the source's nearest sentences, the best first."""
    premise: list[int]
    """The places of the source's sentences that are read together as the NLI premise."""
    scores: list[float]
    """For every sentence of the source: its cosine plus its share of the clause's words."""
    cosine: float
    coverage: float
    """The share of the clause's words, by their weight, that the premise has."""

    @property
    def nearness(self) -> float:
        return self.cosine + self.coverage


def pair(clause: Clause, vector: Vector, source: Source) -> Pairing:
    words = content(clause.reading)
    cosines = source.vectors @ np.array(vector)
    scores = cosines + [source.share(words, among) for among in source.words]
    nearest = [int(place) for place in np.argsort(-scores, kind="stable")[:NEAREST]]
    premise, covered = nearest[:1], source.words[nearest[0]]
    neighbours = [nearest[0] - 1, nearest[0] + 1]
    others = [place for place in [*nearest[1:], *neighbours] if 0 <= place < len(source.words)]
    for place in sorted(
        others, key=lambda place: -source.share(words, source.words[place] - covered)
    ):
        length = sum(len(source.sentences[read].text) for read in [*premise, place])
        adds = source.share(words, source.words[place] - covered) >= WORTH_ADDING
        is_near = place in nearest[:2] and scores[place] >= NEAR_BY_ITSELF
        if (adds or is_near) and place not in premise and length <= PREMISE_CHARACTERS:
            premise, covered = [*premise, place], covered | source.words[place]
    return Pairing(
        clause,
        nearest,
        premise,
        scores.tolist(),
        float(cosines[nearest].max()),
        source.share(words, covered),
    )


def is_slight(pairing: Pairing, source: Source) -> bool:
    """Whether the source has too little of the sentence for its support to count by itself.

    "To avoid a shutdown" is not confirmed while what was done to avoid it is unknown.
    """
    theirs = set().union(*(source.words[place] for place in pairing.premise))
    share = source.share(content(as_premise(pairing.clause.sentence)), theirs)
    return share < COMPARISON.sentence_coverage and pairing.cosine < COMPARISON.paraphrase
