"""A story's other reports, searched as one, and the choice of which to read for a sentence."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from claimstream.rules.calibration import READING, STANCES, STORIES
from claimstream.rules.reading.question import Question
from claimstream.rules.reading.sameness import compare
from claimstream.rules.reading.source import Source, Vocabulary, find, is_transcript, rival_bonus
from claimstream.rules.reading.weigh import unsupported
from claimstream.schemas.readings import Counterpart, Peer
from claimstream.text.details import Detail
from claimstream.text.prose import Sentence
from claimstream.text.sentences import Span
from claimstream.text.words import content

NEAREST = 40
"""How many of the story's sentences are considered for each of the article's."""
READ_FOR_A_FEED, READ_FOR_A_PERSON = 3, 6
"""The most reports that the model reads for one sentence. Code counts the others."""

LARGE_STORY = 20
"""Among more reports than this, one more seldom changes what is found of the others."""
RARE = 2
"""A version that more of a story's reports have is seldom a slip."""

Vectors = NDArray[np.float32]
Said = tuple[Peer, Counterpart]


@dataclass(frozen=True)
class Report:
    peer: Peer
    source: Source
    vectors: Vectors
    """A row for each of the source's sentences."""

    @cached_property
    def is_transcript(self) -> bool:
        return is_transcript(self.peer.text, self.peer.locators)


class Near(NamedTuple):
    """A sentence of another report that may be on the same fact."""

    report: Report
    sentence: Sentence
    words: set[str]
    score: float
    """Its cosine plus the share of the fact's words that it has, from 0 to 2."""


class Pool(Vocabulary):
    def __init__(self, reports: Sequence[Report]) -> None:
        self.reports = reports
        super().__init__([words for report in reports for words in report.source.words])
        self._lacks: dict[tuple[str, Detail], bool] = {}
        self.names = [
            (report, sentence, detail)
            for report in reports
            for sentence in report.source.sentences
            for detail in sentence.details
            if detail.kind == "name"
        ]

    def lacks(self, report: Report, detail: Detail) -> bool:
        key = report.peer.document_id, detail
        if key not in self._lacks:
            self._lacks[key] = not report.source.has(detail)
        return self._lacks[key]

    def is_rare(self, detail: Detail) -> bool:
        """Whether few reports have the detail. That any has some month elsewhere says nothing."""
        holders = (report for report in self.reports if not self.lacks(report, detail))
        return detail.kind == "date" or len(list(islice(holders, RARE + 1))) <= RARE

    def source_of(self, peer: Peer) -> Source:
        return next(one.source for one in self.reports if one.peer.document_id == peer.document_id)

    def near(self, fact: Sentence, vector: Vectors) -> list[Near]:
        """Return the sentences that are nearest to the fact, the nearest first."""
        words = content(fact.reading())
        whole = self.rarity(words) or 1
        found = [
            Near(report, sentence, among, float(cosine) + self.rarity(words & among) / whole)
            for report in self.reports
            if fact.reports_speech or fact.is_spoken or not report.is_transcript
            for sentence, among, cosine in zip(
                report.source.sentences, report.source.words, report.vectors @ vector, strict=True
            )
        ]
        return sorted(found, key=lambda near: -near.score)[:NEAREST]


@dataclass(frozen=True)
class Inquiry:
    """One of the article's sentences, and the story's sentences that are nearest to it."""

    fact: Sentence
    vector: Vectors
    near: Sequence[Near]
    pool: Pool

    def score_of(self, sentence: Sentence) -> float:
        return next((near.score for near in self.near if near.sentence is sentence), 0)

    def is_contested(self, said: Sequence[Said]) -> bool:
        """Whether the fact may be a slip, by what reports have `said` of it or by their details."""
        return any(found.refutes >= STANCES.likely for _, found in said) or any(
            self.pool.is_rare(ours) for ours, _, _ in self._rival_details()
        )

    def contests(self) -> set[str]:
        """Return the ids of the reports in which the fact may show up a slip."""
        rivals = self._rival_details() if len(self.pool.reports) <= LARGE_STORY else ()
        return {
            report.peer.document_id for _, theirs, report in rivals if self.pool.is_rare(theirs)
        }

    def _rival_details(self) -> Iterator[tuple[Detail, Detail, Report]]:
        """Yield each of the fact's details with any other that a report has in its place.

        Names are many, so theirs must be nearly the same place.
        """
        for near in (near for near in self.near if near.score >= STORIES.retold):
            for ours, theirs in product(self.fact.details, near.sentence.details):
                least = STORIES.retold if ours.kind == "name" else STORIES.same_place
                places = self.fact, ours.span, near.sentence, theirs.span
                is_rival = ours.kind == theirs.kind and compare(ours, theirs) != "agrees"
                if is_rival and self.pool.context_overlap(*places) >= least:
                    yield ours, theirs, near.report

    def next_report(self, said: Sequence[Said], text: str, most: int) -> Near | None:
        """Choose the report to read next, given what others have `said` of the article's `text`."""
        read = {peer.document_id for peer, _ in said}
        if len(read) >= most:
            return None
        gain = self._gain([found for _, found in said], text)
        unread = [near for near in self.near if near.report.peer.document_id not in read]
        best = max(unread, key=gain, default=None)
        if best is None or gain(best) < (READING.worth_another if read else READING.worth_reading):
            return None
        return best

    def question(self, near: Near) -> Question:
        source, cosines = near.report.source, (near.report.vectors @ self.vector).tolist()
        excerpt = find(self.fact, cosines, source) or [near.sentence]
        return Question([self.fact], excerpt, source, in_article=True)

    def _gain(self, readings: Sequence[Counterpart], text: str) -> Callable[[Near], float]:
        """Return a score for what a sentence may add.

        After the first report, that is only on the words that none has confirmed: it may have them,
        another report's version of them, a detail in their place, or the words around them.
        """
        fact, pool, words = self.fact, self.pool, content(self.fact.reading())
        runs = [
            Span(run.start, run.end).moved(-fact.span.start)
            for run in unsupported(readings, fact.span, text)
        ]
        rivals = (found.correction for found in readings if found.side == "refutes")
        open_words = [run.of(fact.text) for run in runs]
        wanted = content(" ".join(open_words + [rival.source_says for rival in rivals if rival]))
        open_details = [
            detail
            for detail in fact.details
            if any(map(detail.span.overlaps, runs)) or self._is_outnumbered(detail)
        ]

        def gain(near: Near) -> float:
            lacking = [detail for detail in open_details if pool.lacks(near.report, detail)]
            bonus = rival_bonus(fact, lacking, near.sentence, pool)
            if not readings:
                return near.score + bonus
            around = max((pool.share_around(fact, run, near.words) for run in runs), default=0)
            known = pool.share(words, near.words - wanted)
            return near.score + bonus + (around - known) / 2 if bonus or runs else 0

        return gain

    def _is_outnumbered(self, detail: Detail) -> bool:
        """Whether just one of several reports has a figure. It may only repeat the same slip."""
        reports = self.pool.reports
        holders = (not self.pool.lacks(report, detail) for report in reports)
        return detail.kind != "name" and len(reports) > READ_FOR_A_FEED and sum(holders) == 1
