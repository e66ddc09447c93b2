"""Keeps what another report says of an article's clauses."""

from collections import Counter
from collections.abc import Sequence
from urllib.parse import urlsplit

from claimstream.rules.calibration import READING
from claimstream.rules.linear import Linear
from claimstream.rules.reading.read import Answer, Fault, sentence_at
from claimstream.rules.stories.outline import Outline
from claimstream.schemas.checks import Article
from claimstream.schemas.readings import Counterpart, Peer, Reading
from claimstream.schemas.verdicts import Words
from claimstream.text.dates import latest_weekday
from claimstream.text.prose import Sentence
from claimstream.text.sentences import Span
from claimstream.text.words import content, stem

MOST_QUOTES = 3


def counterparts(answer: Answer, outline: Outline, peer: Peer, model: Linear) -> list[Counterpart]:
    """Return what the report says of each clause of the sentence that was asked about."""
    (sentence,) = answer.question.sentences
    clauses = (segment.moved(sentence.span.start) for segment in sentence.segments)
    return [_counterpart(answer, one, answer.read(one, model), outline, peer) for one in clauses]


def _counterpart(
    answer: Answer, clause: Span, reading: Reading, outline: Outline, peer: Peer
) -> Counterpart:
    article, mentions = outline.article, outline.mentions
    (ours,), excerpt, text = answer.question.sentences, answer.question.excerpt, article.text or ""
    confirmed = content(" ".join(text[words.start : words.end] for words in reading.confirmed))
    quoted = bearing_out(confirmed, excerpt)
    found = Counterpart(
        **dict(reading),
        start=clause.start,
        quotes=[theirs.span.of(peer.text) for theirs in quoted],
        is_speech=bool(ours.speaker or ours.quotations)
        and any(theirs.speaker or theirs.quotations for theirs in quoted),
    )
    if reading.correction and (fault := answer.fault(clause)):
        theirs = sentence_at(fault.rival, excerpt) or excerpt[-1]
        found.rival_quote = theirs.span.of(peer.text)
        found.rival = Words(start=fault.rival.start, end=fault.rival.end)
        is_elsewhere = not fault.is_certain and answer.slot_overlap(fault) < READING.same_slot / 2
        is_other = is_elsewhere and _is_someone_else(fault, mentions)
        if is_other or _is_later_event(fault, article, peer) or _is_own_name(fault, article):
            found.refutes, found.correction, found.rival = 0, None, None
    return found


def bearing_out(wanted: set[str], excerpt: Sequence[Sentence]) -> list[Sentence]:
    """Choose the sentence with most of the wanted words, and any that adds several more."""
    chosen: list[Sentence] = []
    while len(chosen) < MOST_QUOTES:
        best = max(excerpt, key=lambda theirs: len(wanted & content(theirs.reading())))
        if chosen and len(wanted & content(best.reading())) < 2:
            break
        chosen, wanted = [*chosen, best], wanted - content(best.reading())
    return chosen


def _is_later_event(fault: Fault, article: Article, peer: Peer) -> bool:
    """Whether one report names a day that had not come when the other was published."""
    if not (fault.audit and fault.stated and article.published_at and peer.published_at):
        return False
    if fault.audit.detail.kind != "weekday":
        return False
    ours, theirs = article.published_at.date(), peer.published_at.date()
    claimed = latest_weekday(fault.audit.detail.key[0], ours)
    return claimed > theirs or latest_weekday(fault.stated.detail.key[0], theirs) > ours


def _is_own_name(fault: Fault, article: Article) -> bool:
    """Whether the words name the article's own outlet, which knows who spoke to it."""
    host = (article.url and urlsplit(article.url).hostname) or ""
    name = fault.audit.detail.key if fault.audit and fault.audit.detail.kind == "name" else ()
    return bool(name) and "".join(name) in host.split(".")


def _is_someone_else(fault: Fault, mentions: Counter[str]) -> bool:
    """Whether the article dwells on a name that the report never has, and has nothing like.

    That is another person or place, since a slip is seldom made twice.
    """
    found = fault.audit
    if not found or found.detail.kind != "name" or found.is_known or found.misspelling:
        return False
    surname = stem(found.detail.key[-1])
    return mentions[surname] > 1 and surname not in content(fault.source_says)
