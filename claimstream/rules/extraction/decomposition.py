"""Keeps what an LLM found in an article only where the article bears it out."""

from collections.abc import Sequence

from claimstream import limits
from claimstream.identity import normalise
from claimstream.rules.extraction import tone
from claimstream.rules.extraction.statements import Statement
from claimstream.rules.llm_answers import FoundClaim, Tone
from claimstream.schemas.checks import Article
from claimstream.schemas.documents import with_title
from claimstream.schemas.fields import is_binary, storable
from claimstream.schemas.readings import Pair
from claimstream.schemas.verdicts import Fallacy, Resolved, ToneAlert
from claimstream.text.grammar import Parse
from claimstream.text.numbers.quantities import quantities
from claimstream.text.parsed import mode_in
from claimstream.text.sentences import Span, locate, sentences, whole_sentences
from claimstream.text.words import as_sentence, content, coverage

IN_ARTICLE = 0.75
"""The share of a claim's content words that must occur in the article."""
IN_QUOTE = 0.4
"""The share that must occur in the quoted sentences. The rest may name what "it" stood for."""
LEAST_WORDS = 3
CONTEXT_CHARACTERS = 400
MOST_FALLACIES = 5


def statements(
    found: Sequence[FoundClaim], article: Article, parse: Parse
) -> dict[Statement, Pair]:
    """Return the LLM's claims that the article's words bear out.

    Each maps to the NLI pair that asks whether the article implies it.
    """
    text, kept = article.text or "", dict[str, Statement]()
    for proposed in found:
        claim, quoted = as_sentence(storable(proposed.claim)), locate(proposed.quote, text)
        span = quoted and whole_sentences(quoted, text)
        if span and _is_borne_out(claim, span, article, parse):
            kept.setdefault(normalise(claim), _statement(claim, span, text))
    return {
        statement: Pair(_premise(statement.span, article), statement.reading or statement.text)
        for statement in kept.values()
    }


def _statement(claim: str, span: Span, text: str) -> Statement:
    """The article's own words are shown, and the LLM's are what the models read."""
    own_words = " ".join(span.of(text).split())
    if normalise(own_words) == normalise(claim):
        return Statement(own_words, span)
    context = (Resolved(words=own_words, meaning=claim),)
    return Statement(own_words, span, claim, context, standalone=False)


def _premise(span: Span, article: Article) -> str:
    """Return the span with the title and the preceding text, which say who "she" is."""
    text = article.text or ""
    start = text.rfind(" ", 0, max(span.start - CONTEXT_CHARACTERS, 0)) + 1
    return with_title(article.title or "", text[start : span.end])


def _is_borne_out(claim: str, span: Span, article: Article, parse: Parse) -> bool:
    text = article.text or ""
    after = text[span.end : span.end + 500]
    following = next((sentence.of(after) for sentence in sentences(after)), "")
    return (
        max(len(claim), span.end - span.start) <= limits.CLAIM_CHARACTERS
        and not is_binary(claim)
        and len(content(claim)) >= LEAST_WORDS
        and coverage(claim, f"{article.title or ''} {text}") >= IN_ARTICLE
        and coverage(claim, span.of(text)) >= IN_QUOTE
        and _amounts(claim) <= _amounts(span.of(text))
        and mode_in(span.of(text), parse, following) not in ("debunks", "asks", "instructs")
    )


def _amounts(text: str) -> set[tuple[str, float]]:
    return {
        (amount.kind, amount.low if amount.value is None else amount.value)
        for amount in quantities(text)
    }


def merge_tone(
    found: Tone, text: str, known: Sequence[ToneAlert], parse: Parse
) -> tuple[list[ToneAlert], list[Fallacy]]:
    """Return the known tone alerts merged with the LLM's, and the fallacies that the LLM found.

    Anything whose quote is not in the text is dropped.
    """
    alerts = [
        ToneAlert(kind=alert.kind, severity=alert.severity, start=span.start, end=span.end)
        for alert in found.alerts
        if (span := locate(alert.quote, text))
    ]
    fallacies = {
        span: Fallacy(kind=fallacy.kind, start=span.start, end=span.end)
        for fallacy in found.fallacies
        if (span := locate(fallacy.quote, text))
    }
    merged = tone.filter_alerts([*known, *alerts], text, sentences(text), parse)
    return merged, [fallacies[span] for span in sorted(fallacies)][:MOST_FALLACIES]
