"""A source's analysed sentences, and what can be looked up in them without a model."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

from claimstream import limits
from claimstream.rules.reading.sameness import compare
from claimstream.rules.reading.wording import as_source
from claimstream.text.details import Detail
from claimstream.text.prose import Sentence
from claimstream.text.sentences import Span
from claimstream.text.words import FUNCTION_WORDS, WORD, content, stem

HALF_WEIGHT_DISTANCE = 4
"""The distance from a detail, in words, at which a word counts half as much as its neighbour."""


class Vocabulary:
    """How rare each word is among some sentences. A common word says little of which is meant."""

    def __init__(self, sentences: Sequence[set[str]]) -> None:
        count, holders = len(sentences) + 2, Counter(chain.from_iterable(sentences))
        self._rarities = {word: math.log(count / (held + 0.5)) for word, held in holders.items()}
        self._rarest = math.log(count / 1.5)

    def rarity(self, words: Iterable[str]) -> float:
        return math.fsum(self._rarities.get(word, self._rarest) for word in words)

    def share(self, words: set[str], among: set[str]) -> float:
        return self.rarity(words & among) / (self.rarity(words) or 1)

    def share_around(self, sentence: Sentence, span: Span, among: set[str]) -> float:
        """Return the share of the words around a span that are among these, the nearest most."""
        near = {
            word: self.rarity([word]) * close for word, close in _around(sentence, span).items()
        }
        return math.fsum(near[word] for word in near.keys() & among) / (sum(near.values()) or 1)

    def context_overlap(self, ours: Sentence, span: Span, theirs: Sentence, other: Span) -> float:
        """Return how alike the words around two spans are, from 0 to 1."""

        def product(a: dict[str, float], b: dict[str, float]) -> float:
            return sum(
                self.rarity([word]) * near * b[word] for word, near in a.items() if word in b
            )

        first, second = _around(ours, span), _around(theirs, other)
        shared = product(first, second)
        return shared and shared / math.sqrt(product(first, first) * product(second, second))


class Source(Vocabulary):
    """`elsewhere` is more of the same document. It is not read, but may give a name or a date."""

    def __init__(self, sentences: Sequence[Sentence], elsewhere: str = "") -> None:
        self.sentences = sentences
        self.texts = [as_source([sentence]).text for sentence in sentences]
        self.words = [content(text) for text in self.texts]
        super().__init__(self.words)
        dates = [date.meaning for sentence in sentences for date in sentence.dates]
        self._written = _phrase(WORD.findall(" ".join([*self.texts, *dates])))
        self._elsewhere = _as_phrase(elsewhere)

    def has_phrase(self, words: Iterable[str]) -> bool:
        phrase = _phrase(words)
        return phrase in self._written or phrase in self._elsewhere

    def has(self, claimed: Detail) -> bool:
        """Whether the source has the detail anywhere."""
        # The parser may take "Rebels" for a name in one report, and miss a real name in another.
        orders = [claimed.key, claimed.key[::-1]] if claimed.kind == "date" else [claimed.key]
        if claimed.key and any(map(self.has_phrase, orders)):
            return True
        return any(
            compare(claimed, stated) == "agrees"
            for sentence in self.sentences
            for stated in sentence.details
        )


def _phrase(words: Iterable[str]) -> str:
    """Join the words' stems, without the initials and the "of" that names and dates may omit."""
    kept = (word for word in words if word.isdigit() or (len(word) > 1 and word != "of"))
    return f" {' '.join(map(stem, kept))} "


@lru_cache(maxsize=limits.SOURCES)
def _as_phrase(text: str) -> str:
    """Each sentence of a draft brings the same long document."""
    return _phrase(WORD.findall(text))


@lru_cache(maxsize=4096)
def _around(sentence: Sentence, span: Span) -> dict[str, float]:
    """Weigh each content word outside the span by its closeness to the span, from 0 to 1."""
    closeness: dict[str, float] = {}
    before = WORD.findall(sentence.reading(Span(0, span.start)))[::-1]
    after = WORD.findall(sentence.reading(Span(span.end, len(sentence.text))))
    for side in (before, after):
        for distance, word in enumerate(side):
            if word.lower() not in FUNCTION_WORDS:
                near = 0.5 ** (distance / HALF_WEIGHT_DISTANCE)
                closeness[stem(word)] = max(closeness.get(stem(word), 0), near)
    return closeness
