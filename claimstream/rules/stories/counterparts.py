"""Keeps what another report says of an article's clauses, and tells an update from a slip."""

from collections import Counter
from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from claimstream.rules.linear import Linear
from claimstream.rules.reading.read import Answer, Fault
from claimstream.rules.stories.outline import Outline
from claimstream.schemas.checks import Article
from claimstream.schemas.comparisons import Counterpart, Peer
from claimstream.schemas.readings import Reading
from claimstream.text.prose import Sentence
from claimstream.text.relative_dates import latest_weekday
from claimstream.text.sentences import Span
from claimstream.text.words import content, stem

MOST_QUOTES = 3

_TOLLS = content(
    """toll dead death die died kill fatality casualty injure injury hurt wound missing victim
    case infect hospitalise hospitalize arrest detain evacuate displace rescue destroy"""
)


def counterparts(
    answers: Iterable[Answer], outline: Outline, peer: Peer, model: Linear
) -> list[Counterpart]:
    """Return a counterpart for each clause of which the report confirms or contradicts a word."""
    found = []
    for answer in answers:
        (sentence,) = answer.question.sentences
        for clause in (segment.moved(sentence.span.start) for segment in sentence.segments):
            reading = answer.read(clause, model)
            if reading.confirmed or reading.correction:
                found.append(_counterpart(answer, clause, reading, outline, peer))
    return found


def _counterpart(
    answer: Answer, clause: Span, reading: Reading, outline: Outline, peer: Peer
) -> Counterpart:
    article, mentions = outline.article, outline.mentions
    (ours,), excerpt, text = answer.question.sentences, answer.question.excerpt, article.text or ""
    confirmed = content(" ".join(text[words.start : words.end] for words in reading.confirmed))
    quoted = _bearing_out(confirmed, excerpt)
    found = Counterpart(
        **dict(reading),
        start=clause.start,
        quotes=[theirs.span.of(peer.text) for theirs in quoted],
        is_speech=bool(ours.speaker or ours.quotations)
        and any(theirs.speaker or theirs.quotations for theirs in quoted),
    )
    if reading.correction and (fault := answer.fault(clause)):
        theirs = next(one for one in excerpt if fault.rival.end <= one.span.end)
        growth, delay = _growth_of_toll(fault, ours, theirs), _delay(article, peer)
        found.rival_quote, found.is_update = theirs.span.of(peer.text), growth > 0 and delay > 0
        is_outdated = growth < 0 and delay < 0
        is_other = _is_later_event(fault, article, peer) or _is_someone_else(fault, mentions)
        if is_outdated or is_other or _is_own_name(fault, article):
            found.refutes, found.correction = 0, None
    return found


def _bearing_out(wanted: set[str], excerpt: Sequence[Sentence]) -> list[Sentence]:
    """Choose the sentence with most of the wanted words, and any that adds several more."""
    chosen: list[Sentence] = []
    while len(chosen) < MOST_QUOTES:
        best = max(excerpt, key=lambda theirs: len(wanted & content(theirs.reading())))
        if chosen and len(wanted & content(best.reading())) < 2:
            break
        chosen, wanted = [*chosen, best], wanted - content(best.reading())
    return chosen


def _delay(article: Article, peer: Peer) -> float:
    """Return how many seconds after the article the report came, or 0 if that is not known."""
    if not (article.published_at and peer.published_at):
        return 0
    return peer.published_at.timestamp() - article.published_at.timestamp()


def _growth_of_toll(fault: Fault, ours: Sentence, theirs: Sentence) -> float:
    """Return how much higher the report's figure is, if the two are tolls, and otherwise 0."""
    claimed = fault.audit and fault.audit.detail.figure
    stated = fault.stated and fault.stated.detail.figure
    are_tolls = all(_TOLLS & content(sentence.text) for sentence in (ours, theirs))
    is_count = claimed and stated and claimed.kind == "count"
    return stated.low - claimed.low if claimed and stated and is_count and are_tolls else 0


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
