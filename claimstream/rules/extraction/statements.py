"""Turns an article's sentences into claims, in its own words, with their references resolved."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from claimstream import limits
from claimstream.rules.extraction import factuality
from claimstream.schemas.checks import Article
from claimstream.schemas.verdicts import Resolved
from claimstream.text.periods import periods
from claimstream.text.prose import Sentence
from claimstream.text.references import resolved
from claimstream.text.sentences import Span
from claimstream.text.words import as_sentence, coverage

SHORT_TEXT = 10
"""A text of at most this many sentences is treated as a post or a teaser, not an article."""
LEAD = 3
"""How many sentences make an article's opening."""

_PASSING = re.compile(r"\b(?:now|currently|still|will|ha(?:s|ve) (?:been )?\w+(?:ed|n))\b")


@dataclass(frozen=True)
class Statement:
    text: str
    """The article's own words."""
    span: Span
    reading: str | None = None
    """What the models read instead of `text`, if anything has been resolved or left out."""
    context: tuple[Resolved, ...] = ()
    speaker: str | None = None
    about: date | None = None
    """The article's date, for "Copper rose 1%", which means nothing without one."""
    standalone: bool = True


def candidates(article: Article, sentences: Sequence[Sentence]) -> dict[Statement, Sentence]:
    """The sentences that are fit to be claims."""
    in_post = len(sentences) <= SHORT_TEXT
    return {
        of_speech(article, sentence): sentence
        for sentence in sentences
        if factuality.has_fact(sentence)
        and factuality.is_whole(sentence, in_post=in_post)
        and factuality.is_put_forward(sentence)
        and not is_fact_checked_claim(article, sentence)
    }


def is_fact_checked_claim(article: Article, sentence: Sentence) -> bool:
    """Whether the sentence is the claim that a fact-check examines, and so not its own claim."""
    return any(coverage(review.claim, sentence.text) >= 0.7 for review in article.fact_checks)


def of_speech(article: Article, sentence: Sentence) -> Statement:
    """Make a claim of what the speaker says, rather than of the fact that they said it.

    A quotation that is a whole sentence is shown without its attribution.
    """
    whole, content = Span(0, len(sentence.text)), sentence.content
    if not (sentence.speaker and content):
        return _statement(article, sentence, whole, whole)
    is_quoted = any(quote.holds(content) for quote in sentence.quotations)
    is_sentence = is_quoted and content.of(sentence.text)[0].isupper()
    return _statement(article, sentence, content if is_sentence else whole, content)


def of_sentence(article: Article, sentence: Sentence) -> Statement:
    whole = Span(0, len(sentence.text))
    return _statement(article, sentence, whole, whole)


def _statement(article: Article, sentence: Sentence, shown: Span, read: Span) -> Statement:
    text = shown.of(sentence.text)
    references = [
        reference
        for reference in sentence.references + sentence.dates
        if read.holds(reference.span)
    ]
    reading = as_sentence(resolved(sentence.text, references, read))[: limits.CLAIM_CHARACTERS]
    passing = sentence.form.is_change or _PASSING.search(reading)
    today = article.published_at.date() if article.published_at else None
    return Statement(
        text,
        shown.moved(sentence.span.start),
        reading if references or read != shown else None,
        tuple(
            Resolved(words=reference.span.of(sentence.text), meaning=reference.meaning)
            for reference in sorted(references)
        ),
        sentence.speaker.name[: limits.TITLE_CHARACTERS] if sentence.speaker else None,
        today if passing and not periods(reading) else None,
        standalone=sentence.form.stands_alone and not references,
    )
