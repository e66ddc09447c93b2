"""An article as `compare` sees it: its sentences, and which of them hold a fact."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from claimstream.rules.extraction import factuality, statements
from claimstream.rules.extraction.statements import Statement
from claimstream.rules.reading.question import Question
from claimstream.rules.reading.search import find
from claimstream.rules.reading.source import Source
from claimstream.rules.stories.judged import Judged
from claimstream.rules.stories.verdicts import name_of, sentence_verdicts
from claimstream.rules.verdict.mishearing import with_doubt
from claimstream.schemas.checks import Article
from claimstream.schemas.comparisons import Comparison, Counterpart, Peer
from claimstream.schemas.verdicts import FLAGGED, SentenceVerdict
from claimstream.text.prose import Sentence
from claimstream.text.sentences import Span
from claimstream.text.words import content

NO_STORY = "no other report of this event is in memory"
NO_PEER = "the other reports of this event are from the same source, or are copies"
WAITING = "it has not been compared with the other reports yet"
NO_MODEL = "a model that reads the other reports is unavailable"
TOO_SHORT = "the text is too short to be matched with a story"
NOT_ENGLISH = "only English articles are compared with their story"

Read = Sequence[tuple[Peer, Sequence[Counterpart]]]


class Outline:
    def __init__(self, article: Article, sentences: Sequence[Sentence]) -> None:
        self.article = article
        self.sentences = sentences
        self.facts = [
            sentence
            for sentence in sentences
            if factuality.has_fact(sentence)
            and not factuality.is_debunked(sentence)
            and not statements.is_fact_checked_claim(article, sentence)
        ]
        """The sentences that hold a fact."""
        self.mentions = Counter(word for sentence in sentences for word in content(sentence.text))
        """How many sentences have each stem."""

    def questions(self, source: Source, cosines: Sequence[Sequence[float]]) -> list[Question]:
        """Set each fact against the source's sentences that bear on it, if there are any.

        `cosines` has a row for each fact, and a column for each of the source's sentences.
        """
        return [
            Question([fact], excerpt, source, in_article=True)
            for fact, row in zip(self.facts, cosines, strict=True)
            if (excerpt := find(fact, row, source))
        ]

    def judged(self, read: Read) -> list[Judged]:
        said = defaultdict(list)
        for peer, counterparts in read:
            for counterpart in counterparts:
                said[counterpart.start].append((peer, counterpart))
        return [
            Judged(clause, said[clause.start], self.article.text or "")
            for fact in self.facts
            for clause in (segment.moved(fact.span.start) for segment in fact.segments)
        ]

    def comparison(self, read: Read, not_compared: str | None = None) -> Comparison:
        text = self.article.text or ""
        otherwise = _unread(not_compared) if not_compared else "No other report read has this."
        judged = iter(self.judged(read))
        verdicts = [
            with_doubt(verdict, text, self.article.transcribed_from)
            for fact in self.facts
            for verdict in sentence_verdicts([next(judged) for _ in fact.segments], text, otherwise)
        ]
        with_fact = {fact.span for fact in self.facts}
        verdicts += [
            SentenceVerdict(start=sentence.span.start, end=sentence.span.end, verdict=None)
            for sentence in self.sentences
            if sentence.span not in with_fact
        ]
        return Comparison(
            sentences=sorted(verdicts, key=lambda verdict: verdict.start),
            compared_with=list({peer.group: name_of(peer) for peer, _ in read}.values()),
            not_compared=not_compared,
        )

    def unclaimed(self, read: Read, claimed: Sequence[Span]) -> list[Statement]:
        """The sentences with a discrepancy that lies in none of the claims."""
        faults = [clause.fault for clause in self.judged(read) if clause.label in FLAGGED]
        loose = [fault for fault in faults if not any(span.holds(fault) for span in claimed)]
        return [
            statements.of_sentence(self.article, sentence)
            for sentence in self.sentences
            if any(sentence.span.holds(fault) for fault in loose)
        ]


def without_model(last: Comparison) -> Comparison:
    """Return the comparison to show while a model is down, keeping anything found before."""
    if last.compared_with:
        return last
    sentences = [sentence.model_copy() for sentence in last.sentences]
    for sentence in sentences:
        if sentence.verdict:
            sentence.explanation = _unread(NO_MODEL)
    return Comparison(sentences=sentences, not_compared=NO_MODEL)


def _unread(reason: str) -> str:
    return f"Not compared: {reason}."
