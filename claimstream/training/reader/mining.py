"""Makes examples on which any alarm is false: a sentence against the rest of its own article.

They need no labels. One article is full of other occasions, other speakers and other sums, told
of the same people, which is just what a reader mistakes for a slip.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from claimstream.rules.reading.question import Question
from claimstream.rules.reading.search import find
from claimstream.rules.reading.source import Source
from claimstream.text.prose import Sentence
from claimstream.text.words import coverage

OF_AN_ARTICLE = 6
FEWEST_WORDS = 10


def against_itself(
    sentences: Sequence[Sentence], vectors: Sequence[Sequence[float]]
) -> Iterator[Question]:
    """Yield the article's sentences that are most like its others, each set against those."""
    cosines = np.array(vectors) @ np.array(vectors).T
    np.fill_diagonal(cosines, -1)
    places = [place for place, one in enumerate(sentences) if len(one.text.split()) >= FEWEST_WORDS]
    for place in sorted(places, key=lambda place: -cosines[place].max())[:OF_AN_ARTICLE]:
        ours, source = sentences[place], Source([*sentences[:place], *sentences[place + 1 :]])
        excerpt = find(ours, np.delete(cosines[place], place).tolist(), source)
        if excerpt and all(coverage(ours.text, theirs.text) < 0.8 for theirs in excerpt):
            yield Question([ours], excerpt, source)
