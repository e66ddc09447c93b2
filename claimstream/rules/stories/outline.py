"""An article as `compare` sees it: its sentences, and which of them hold a fact."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from claimstream.rules.extraction import factuality, statements
from claimstream.rules.extraction.statements import Statement
from claimstream.rules.reading.source import Source
from claimstream.rules.stories import versions
from claimstream.rules.stories.alterations import alterations, misquotations, misspellings
from claimstream.rules.stories.judged import Judged
from claimstream.rules.stories.pool import Inquiry, Said
from claimstream.rules.stories.verdicts import sentence_verdicts
from claimstream.rules.verdict.explanation import name_of
from claimstream.rules.verdict.mishearing import with_doubt
from claimstream.schemas.checks import Article
from claimstream.schemas.readings import Comparison, Peer
from claimstream.schemas.verdicts import Coverage, SentenceVerdict
from claimstream.text.prose import Sentence
from claimstream.text.sentences import Span
from claimstream.text.words import content

NO_STORY = "no other report of this event is in memory"
NO_PEER = "the other reports of this event are from the same source, or are copies"
WAITING = "it has not been compared with the other reports yet"
NO_MODEL = "a model that reads the other reports is unavailable"
TOO_SHORT = "the text is too short to be matched with a story"
NOT_ENGLISH = "only English articles are compared with their story"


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

    def judged(
        self, inquiries: Sequence[Inquiry], read: Sequence[Said], original: Peer | None = None
    ) -> list[Judged]:
        """Judge each clause of each fact. `read` is what the model found in the reports."""
        said, own, judged = defaultdict(list), Source(self.sentences), []
        for peer, counterpart in read:
            said[counterpart.start].append((peer, counterpart))
        text = self.article.text or ""
        altered = list(alterations(text, original)) if original else []
        for inquiry in inquiries:
            fact = inquiry.fact
            by_code = list(misspellings(fact, inquiry.pool))
            by_code += misquotations(fact, text, inquiry.pool)
            by_code += versions.risen_tolls(inquiry, self.article, own)
            contests = inquiry.contests()
            for clause in (segment.moved(fact.span.start) for segment in fact.segments):
                found = said[clause.start]
                disputes = [*versions.disputes(inquiry, clause, found, self.article, own)]
                disputes += [one for one in by_code if clause.holds(one.fault)]
                # The original may be the one that is wrong, if another report has the copy's words.
                disputes += [
                    replace(one, seconding=versions.confirming(found, one.fault, text))
                    for one in altered
                    if clause.start <= one.fault.start < clause.end
                ]
                echoes = versions.echoes(inquiry, clause)
                judged.append(Judged(clause, found, echoes, disputes, contests))
        return judged

    def comparison(
        self, judged: Sequence[Judged], peers: Sequence[Peer], not_compared: str | None = None
    ) -> Comparison:
        text = self.article.text or ""
        otherwise = _unread(not_compared) if not_compared else "No other report read has this."
        by_span = {clause.span: clause for clause in judged}
        verdicts = []
        for fact in self.facts:
            spans = (segment.moved(fact.span.start) for segment in fact.segments)
            clauses = [by_span.get(span) or Judged(span, [], [], []) for span in spans]
            for verdict in sentence_verdicts(clauses, text, otherwise):
                verdicts.append(with_doubt(verdict, text, self.article.transcribed_from))
        with_fact = {fact.span for fact in self.facts}
        verdicts += [
            SentenceVerdict(start=sentence.span.start, end=sentence.span.end, verdict=None)
            for sentence in self.sentences
            if sentence.span not in with_fact
        ]
        return Comparison(
            sentences=sorted(verdicts, key=lambda verdict: verdict.start),
            compared_with=list({peer.group: name_of(peer) for peer in peers}.values()),
            not_compared=not_compared,
            coverage=[Coverage(**dict(peer), is_read=True) for peer in peers],
        )

    def unclaimed(self, faults: Sequence[Span], claimed: Sequence[Span]) -> list[Statement]:
        """The sentences with a fault that lies in none of the claims."""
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
