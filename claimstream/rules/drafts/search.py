"""Chooses what to read of the sources for one sentence of a draft."""

from collections.abc import Sequence
from typing import NamedTuple

from claimstream.rules.calibration import READING
from claimstream.rules.drafts.given import GivenText
from claimstream.rules.reading.question import Question
from claimstream.rules.reading.read import Answer
from claimstream.rules.reading.search import find
from claimstream.rules.stories.pool import Report, Vectors
from claimstream.schemas.comparisons import Peer
from claimstream.text.prose import Sentence
from claimstream.text.words import content

SOURCES_SEARCHED = 3
MOST_LOOKS = 3
"""The most excerpts that the model reads for one sentence."""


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
