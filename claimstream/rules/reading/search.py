"""Finds the few sentences of a source that bear on a sentence."""

from collections.abc import Sequence

import numpy as np

from claimstream.rules.calibration import READING
from claimstream.rules.reading.sameness import is_alike
from claimstream.rules.reading.source import Source, Vocabulary
from claimstream.text.details import Detail
from claimstream.text.prose import Sentence
from claimstream.text.words import content

MOST_SENTENCES = 5
MOST_CHARACTERS = 950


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
