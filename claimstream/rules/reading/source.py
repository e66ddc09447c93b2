"""A source's analysed sentences, whether they are speech, and the few that bear on a sentence."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from claimstream import limits
from claimstream.rules.calibration import READING
from claimstream.rules.reading.sameness import compare, is_alike
from claimstream.rules.reading.wording import as_source
from claimstream.schemas.locators import Locator
from claimstream.text.details import Detail
from claimstream.text.names import TITLES
from claimstream.text.prose import Sentence
from claimstream.text.sentences import Span
from claimstream.text.speakers import is_lead_in
from claimstream.text.turns import known_turns, labelled_turns
from claimstream.text.words import FUNCTION_WORDS, WORD, content, fold, stem, word_set

HALF_WEIGHT_DISTANCE = 4
"""The distance from a detail, in words, at which a word counts half as much as its neighbour."""

MOST_SENTENCES = 5
MOST_CHARACTERS = 950

ONLY_SAID = "That shows it was said, not that it is true."

_QUOTED = re.compile(r"“[^“”]*”|\"[^\"]*\"")
_TALK = re.compile(r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur)\b")
_NO_NAMES = TITLES | FUNCTION_WORDS | word_set("speaker unidentified male female guest host")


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


def find(sentence: Sentence, cosines: Sequence[float], source: Source) -> list[Sentence]:
    """Return the source's sentences that are worth reading, in their order.

    Each is scored by its cosine plus the share of the sentence's words that are there. A wrong
    figure or name pulls that search away from the right sentence, so a detail that the source lacks
    is also looked for by the words around it. Words that are found already count half.
    """
    words = content(sentence.reading())
    unknown = [detail for detail in sentence.details if not source.has(detail)]
    scores = np.array(cosines) + [
        source.share(words, among) + rival_bonus(sentence, unknown, theirs, source)
        for among, theirs in zip(source.words, source.sentences, strict=True)
    ]
    found: list[int] = []
    covered: set[str] = set()
    room = MOST_CHARACTERS
    left = [int(place) for place in np.argsort(-scores, kind="stable")[: 3 * MOST_SENTENCES]]
    while left and len(found) < MOST_SENTENCES:
        gains = {
            place: scores[place] - source.share(words, source.words[place] & covered) / 2
            for place in left
        }
        best = max(gains, key=gains.__getitem__)
        if gains[best] < READING.worth_adding:
            break
        found, covered = [*found, best], covered | source.words[best]
        room -= len(source.sentences[best].text)
        left = [p for p in left if p != best and len(source.sentences[p].text) <= room]
    return [source.sentences[place] for place in sorted(found)]


def rival_bonus(
    ours: Sentence, unknown: Sequence[Detail], theirs: Sentence, source: Vocabulary
) -> float:
    """Return what a sentence gains for having a detail in the place of an unknown one."""
    overlaps = [
        source.context_overlap(ours, claimed.span, theirs, stated.span)
        for claimed in unknown
        for stated in theirs.details
        if is_alike(claimed, stated)
    ]
    return 0.12 + 0.6 * max(overlaps) if overlaps else 0


def is_transcript(text: str, locators: Sequence[Locator] = ()) -> bool:
    return bool(known_turns(locators) or labels_in(text))


@lru_cache(maxsize=64)
def labels_in(text: str) -> list[Locator]:
    """Return where each turn of a written transcript begins, or nothing for any other text.

    A dateline ("LONDON:") and a form's fields look like labels, but no one talks after them.
    """
    turns = labelled_turns(text)
    names = {turn.speaker for turn in turns if turn.speaker and not is_lead_in(turn.speaker)}
    is_dialogue = len(names) > 1 and all(name.isupper() for name in names)
    if not (is_dialogue or (names and _TALK.search(_QUOTED.sub("", text)))):
        return []
    return [Locator(start=turn.start, speaker=turn.speaker) for turn in turns]


def name_words(name: str) -> set[str]:
    """Return the words that tell who someone is. "THE PRESIDENT" and "SPEAKER 2" have none."""
    return {word for word in WORD.findall(fold(name)) if not word.isdigit()} - _NO_NAMES
