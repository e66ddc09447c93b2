"""Keeps what an LLM found in an article only where the article bears it out."""

import re
from collections.abc import Sequence

from claimstream import limits
from claimstream.identity import normalise
from claimstream.models.llm.prompts import FoundClaim, Tone
from claimstream.processors.decisions import tone
from claimstream.processors.decisions.statements import Statement
from claimstream.schemas.checks import Article
from claimstream.schemas.fields import is_binary, storable
from claimstream.schemas.verdicts import Fallacy, ToneAlert
from claimstream.text import speech
from claimstream.text.negation import is_negated
from claimstream.text.quotations import locate, whole_sentences
from claimstream.text.sentences import Span, sentences
from claimstream.text.words import as_sentence, content, coverage

IN_ARTICLE = 0.75
IN_QUOTE = 0.4
"""The shares of a claim's words that must be there. The others may name what "it" stood for."""
LEAST_WORDS = 3
MOST_FALLACIES = 5


def statements(found: Sequence[FoundClaim], article: Article, most: int) -> list[Statement]:
    text, kept = article.text or "", dict[str, Statement]()
    for one in found:
        claim, span = as_sentence(storable(one.claim)), locate(one.quote, text)
        if span and _is_made(claim, span, article):
            said = Statement(claim, whole_sentences(span, text))
            kept.setdefault(normalise(claim), said)
    return sorted(list(kept.values())[:most], key=lambda one: one.span)


def _is_made(claim: str, quoted: Span, article: Article) -> bool:
    text = article.text or ""
    span = whole_sentences(quoted, text)
    after = text[span.end : span.end + 500]
    following = next((one.of(after) for one in sentences(after)), "")
    whole = f"{article.title or ''} {text}"
    return (
        len(claim) <= limits.CLAIM_CHARACTERS
        and not is_binary(claim)
        and len(content(claim)) >= LEAST_WORDS
        and coverage(claim, whole) >= IN_ARTICLE
        and coverage(claim, span.of(text)) >= IN_QUOTE
        and _numbers(claim) <= _numbers(f"{article.title or ''} {text[: span.end]}")
        and (is_negated(span.of(text)) or not is_negated(claim))
        and (is_negated(claim) or not _loses_negation(claim, span.of(text)))
        and speech.utterance(span.of(text), following).mode not in ("debunks", "asks", "instructs")
    )


def _numbers(text: str) -> set[str]:
    return {number.replace(",", "") for number in re.findall(r"\d+(?:[.,]\d+)*", text)}


def _loses_negation(claim: str, sentence: str) -> bool:
    clauses = re.split(r"[,;:]\s|\s(?:and|but|while|although)\s", sentence)
    return is_negated(max(clauses, key=lambda clause: coverage(claim, clause)))


def marked(
    found: Tone, text: str, known: Sequence[ToneAlert]
) -> tuple[list[ToneAlert], list[Fallacy]]:
    """The known alerts with the LLM's, and its fallacies."""
    alerts = [
        ToneAlert(kind=one.kind, severity=one.severity, start=span.start, end=span.end)
        for one in found.alerts
        if (span := locate(one.quote, text))
    ]
    fallacies = {
        span: Fallacy(kind=one.kind, start=span.start, end=span.end)
        for one in found.fallacies
        if (span := locate(one.quote, text))
    }
    merged = tone.fairly([*known, *alerts], text, sentences(text))
    return merged, [fallacies[span] for span in sorted(fallacies)][:MOST_FALLACIES]
