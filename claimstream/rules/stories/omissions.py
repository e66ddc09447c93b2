"""Finds the facts that several independent reports of a story have, and an article lacks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from claimstream.rules.calibration import OMISSIONS
from claimstream.rules.evidence.quotes import located
from claimstream.rules.extraction import factuality
from claimstream.rules.reading.source import Source
from claimstream.rules.reading.weigh import independent_sources
from claimstream.rules.stories.pool import Pool, Report, Vectors
from claimstream.schemas.verdicts import Evidence, Omission
from claimstream.text.prose import Sentence
from claimstream.text.words import content

MOST_OMISSIONS = 3
MOST_QUOTES = 3
MANY_SOURCES = 3
"""What so many report is worth knowing, even if it has no figure, date or name."""
SENTENCES_READ = 30
"""Of each report. What stands further down is seldom worth knowing."""


class Told(NamedTuple):
    """A sentence of another report."""

    report: Report
    place: int
    sentence: Sentence
    words: set[str]


class Fact(NamedTuple):
    tellings: list[Told]
    core: set[str]
    """The words that more than one source has for it."""
    sources: int


def omissions(own: Source, vectors: Vectors, pool: Pool) -> list[Omission]:
    """`own` is the whole article, and `vectors` has a row for each of its facts."""
    told = [
        Told(report, place, sentence, content(sentence.text))
        for report in pool.reports
        for place, sentence in enumerate(report.source.sentences[:SENTENCES_READ])
        if factuality.has_fact(sentence) and not report.is_transcript
    ]
    if not told or not len(vectors):
        return []
    theirs = np.array([one.report.vectors[one.place] for one in told])
    is_near = (theirs @ vectors.T).max(axis=1) >= OMISSIONS.near
    article = set[str]().union(*own.words)
    facts = []
    for one, cosines, near in zip(told, theirs @ theirs.T, is_near, strict=True):
        alike = [told[int(at)] for at in np.flatnonzero(cosines >= OMISSIONS.retold)]
        if not near and _stands_alone(one) and (fact := _fact(one, alike)):
            had = max(pool.share(fact.core, article), pool.share(one.words, article))
            is_telling = fact.sources >= MANY_SOURCES or _adds_a_detail(fact, own)
            facts += [fact] * (had < OMISSIONS.covered and is_telling)
    chosen: list[Fact] = []
    for fact in sorted(facts, key=_worth):
        if not any(_overlap(fact, other) for other in chosen):
            chosen.append(fact)
    return [_omission(fact) for fact in chosen[:MOST_OMISSIONS]]


def _stands_alone(told: Told) -> bool:
    """Whether it can be read out of its report: a whole sentence, with no "he" to resolve."""
    sentence = told.sentence
    has_no_speaker = sentence.quotations and not (sentence.speaker and sentence.speaker.words)
    is_vague = sentence.form.pronoun_subject or has_no_speaker
    return factuality.is_whole(sentence, in_post=False) and not is_vague


def _fact(first: Told, alike: Sequence[Told]) -> Fact | None:
    others = {
        one.report.peer.group: one
        for one in reversed(alike)
        if one.report.peer.group != first.report.peer.group
        and len(one.words & first.words) >= OMISSIONS.least_shared
    }
    if not others:
        return None
    tellings = [first, *others.values()]
    core = set[str]().union(*(first.words & one.words for one in others.values()))
    return Fact(tellings, core, independent_sources(one.report.peer for one in tellings))


def _adds_a_detail(fact: Fact, own: Source) -> bool:
    """Whether its sources share a figure, a date or a name that the article lacks."""
    sentence = fact.tellings[0].sentence
    return any(
        not own.has(detail) and content(detail.span.of(sentence.text)) & fact.core
        for detail in sentence.details
    )


def _worth(fact: Fact) -> tuple[int, float, int]:
    """What more sources have comes first, then what they put early, in the plainest words."""
    early = sum(one.place for one in fact.tellings) / len(fact.tellings)
    return -fact.sources, early, len(fact.tellings[0].words - fact.core)


def _overlap(fact: Fact, other: Fact) -> bool:
    shares_a_sentence = any(a.sentence is b.sentence for a in fact.tellings for b in other.tellings)
    return shares_a_sentence or 2 * len(fact.core & other.core) >= len(fact.core)


def _omission(fact: Fact) -> Omission:
    quotes = []
    for report, _, sentence, _ in fact.tellings[:MOST_QUOTES]:
        peer = report.peer
        quote = Evidence(**dict(peer), quote=sentence.span.of(peer.text), stance="supports")
        quotes.append(located(quote, peer.text, peer.locators, sentence.span.start))
    return Omission(text=quotes[0].quote, evidence=quotes, independent_sources=fact.sources)
