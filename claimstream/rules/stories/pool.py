"""A story's other reports, searched as one, and the choice of which to read for a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from claimstream.rules.calibration import READING
from claimstream.rules.reading.question import Question
from claimstream.rules.reading.search import find, rival_bonus
from claimstream.rules.reading.source import Source, Vocabulary
from claimstream.rules.reading.weigh import unsupported
from claimstream.schemas.comparisons import Counterpart, Peer
from claimstream.text.details import Detail
from claimstream.text.prose import Sentence
from claimstream.text.sentences import Span
from claimstream.text.words import content

NEAREST = 40
"""How many of the story's sentences are considered for each of the article's."""
MOST_READ = 3
"""The most reports that the model reads for one sentence. Code counts the others."""

Vectors = NDArray[np.float32]
Said = tuple[Peer, Counterpart]


@dataclass(frozen=True)
class Report:
    peer: Peer
    source: Source
    vectors: Vectors
    """A row for each of the source's sentences."""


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

    def source_of(self, peer: Peer) -> Source:
        return next(one.source for one in self.reports if one.peer.document_id == peer.document_id)

    def near(self, fact: Sentence, vector: Vectors) -> list[Near]:
        """Return the sentences that are nearest to the fact, the nearest first."""
        words = content(fact.reading())
        whole = self.rarity(words) or 1
        found = [
            Near(report, sentence, among, float(cosine) + self.rarity(words & among) / whole)
            for report in self.reports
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

    def next_question(self, said: Sequence[Said], text: str) -> tuple[Peer, Question] | None:
        """Choose the report to read next, given what others have `said` of the article's `text`.

        After the first, a report is read only for the words that none has confirmed: because it
        has them, has another report's version of them, or has a detail in their place.
        """
        read = {peer.document_id for peer, _ in said}
        if len(read) >= MOST_READ:
            return None
        fact, readings = self.fact, [found for _, found in said]
        runs = [Span(run.start, run.end) for run in unsupported(readings, fact.span, text)]
        wanted = content(" ".join(run.of(text) for run in runs))
        rivals = [found.correction for found in readings if found.side == "refutes"]
        wanted |= content(" ".join(rival.source_says for rival in rivals if rival))
        words = content(fact.reading())
        open_details = [
            detail
            for detail in fact.details
            if any(run.overlaps(detail.span.moved(fact.span.start)) for run in runs)
            or self._is_outnumbered(detail)
        ]
        unknown = {
            report.peer.document_id: [one for one in open_details if self.pool.lacks(report, one)]
            for report in {near.report.peer.document_id: near.report for near in self.near}.values()
        }

        def gain(near: Near) -> float:
            lacking = unknown[near.report.peer.document_id]
            bonus = rival_bonus(fact, lacking, near.sentence, self.pool)
            if not read:
                return near.score + bonus - READING.worth_reading
            if not (bonus or wanted & near.words):
                return -1
            known = self.pool.share(words, near.words - wanted)
            return near.score + bonus - known / 2 - READING.worth_another

        unread = [near for near in self.near if near.report.peer.document_id not in read]
        best = max(unread, key=gain, default=None)
        if best is None or gain(best) < 0:
            return None
        source, cosines = best.report.source, (best.report.vectors @ self.vector).tolist()
        excerpt = find(fact, cosines, source) or [best.sentence]
        return best.report.peer, Question([fact], excerpt, source, in_article=True)

    def _is_outnumbered(self, detail: Detail) -> bool:
        """Whether just one of several reports has a figure. It may only repeat the same slip."""
        reports = self.pool.reports
        holders = (not self.pool.lacks(report, detail) for report in reports)
        return detail.kind != "name" and len(reports) > MOST_READ and sum(holders) == 1
