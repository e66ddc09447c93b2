"""Turns an article's sentences into claims in its own words, and picks the key ones."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from claimstream import limits
from claimstream.rules.extraction import factuality
from claimstream.rules.extraction.factuality import is_speculation
from claimstream.schemas.checks import Article
from claimstream.schemas.verdicts import Resolved
from claimstream.text.dates import periods
from claimstream.text.language import HEARSAY
from claimstream.text.names import surely_names
from claimstream.text.prose import Sentence
from claimstream.text.references import resolved
from claimstream.text.sentences import Span, sentences
from claimstream.text.words import as_sentence, coverage

SHORT_TEXT = 10
"""A text of at most this many sentences is treated as a post or a teaser, not an article."""
LEAD = 3
"""How many sentences make an article's opening."""

_PASSING = re.compile(r"\b(?:now|currently|still|will|ha(?:s|ve) (?:been )?\w+(?:ed|n))\b")

WORDS = range(4, 36)
WORTH = 0.5
"""The check-worthiness assumed for these claims, since that model knows only English."""

_LEANS_OR_OPINES = re.compile(
    r"(?i)\b(?:ich|wir|er|sie|dies\w*|dabei|damit|dort|je|nous|vous|ils?|elles?|cet?|cette|ces|cela"
    r"|eu|nós|el[ea]s?|isso|ess[ea]s?|est[ea]s?)\b|[\"“:]"
)

ORDINARY_WORDS = 1200
"""Up to this length, a text gets the number of claims that the operator has set."""
WORDS_PER_SHARE = 300
"""Each further run of this many words earns that number of claims again."""
LARGEST_SHARE = 0.039
"""The share of a long text that its claims may fill, per claim that an ordinary article gets."""
LEAST_WORTH = 0.3
PLAIN_WORDS = 14
WIELDY_WORDS = 22
VAGUE = 0.75
"""The weight of a claim about an "it" or a "they" that we could not resolve."""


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


def foreign_statements(text: str, limit: int) -> list[Statement]:
    """Return plain sentences that hold a name, and that have a figure or open the article."""
    found = []
    for place, span in enumerate(sentences(text)):
        sentence = " ".join(span.of(text).split())
        whole = sentence.endswith(".") and len(sentence.split()) in WORDS and len(sentence) < 400
        plain = not HEARSAY.search(sentence) and not _LEANS_OR_OPINES.search(sentence)
        concrete = surely_names(sentence) and (place < LEAD or re.search(r"\d", sentence))
        if whole and plain and concrete:
            found.append(Statement(sentence, span))
    return found[:limit]


def pick(
    found: Mapping[Statement, Sentence],
    worth: Sequence[float],
    text: str,
    usual: int,
    least: int = 0,
) -> list[Statement]:
    """Return the most check-worthy claims, without near repeats, in the order of the text.

    `usual` is the limit for an ordinary article. Weaker claims are added to reach `least`.
    """
    chances = dict(zip(found, worth, strict=True))
    opening = list(found)[:LEAD]
    in_post = len(found) <= SHORT_TEXT
    ranked = sorted(
        found, key=lambda claim: -chances[claim] * _weight(claim, found[claim], claim in opening)
    )
    worthy = [
        claim
        for claim in ranked
        if _is_worthy(claim, found[claim], chances[claim], in_post or claim in opening)
    ]
    beyond = max(0, len(text.split()) - ORDINARY_WORDS)
    limit = round(usual * (1 + beyond / WORDS_PER_SHARE))
    picked = _add([], worthy, usual)
    picked = _add(picked, worthy, limit, room=usual * LARGEST_SHARE * len(text))
    return sorted(_add(picked, ranked, min(least, limit)), key=lambda claim: claim.span)


def is_worth_checking_live(claim: Statement, sentence: Sentence, chance: float) -> bool:
    """Judge a sentence alone, since in a live broadcast it cannot be ranked against the rest."""
    is_plain = bool(sentence.details) and not sentence.form.is_personal
    return _is_worthy(claim, sentence, chance, prominent=is_plain)


def _add(
    picked: list[Statement], ranked: list[Statement], limit: int, room: float = float("inf")
) -> list[Statement]:
    picked = list(picked)
    room -= sum(len(claim.text) for claim in picked)
    for claim in ranked:
        if len(picked) >= limit:
            break
        if len(claim.text) <= room and not any(_repeats(claim, other) for other in picked):
            picked.append(claim)
            room -= len(claim.text)
    return picked


def _repeats(claim: Statement, other: Statement) -> bool:
    return coverage(claim.reading or claim.text, other.reading or other.text) >= 0.9


def _is_worthy(claim: Statement, sentence: Sentence, chance: float, prominent: bool) -> bool:
    form = sentence.form
    is_said = claim.speaker or sentence.is_spoken
    if not is_said and (form.is_opinion or form.is_personal or is_speculation(sentence)):
        return False
    # The model learned from speeches, and slights a short, plain fact and a dated event.
    plain = claim.standalone and len(claim.text.split()) <= PLAIN_WORDS
    specific = any(detail.kind != "name" for detail in sentence.details)
    return chance >= LEAST_WORTH or (prominent and not form.is_opinion and (plain or specific))


def _weight(claim: Statement, sentence: Sentence, opens: bool) -> float:
    """Return a factor for the qualities of a claim that the check-worthiness model ignores."""
    kinds = {detail.kind for detail in sentence.details}
    specific = 1 + (0.3 if kinds & {"figure", "tally"} else 0) + (0.1 if kinds else 0)
    contestable = 1 + (0.2 if claim.speaker else 0) - (0.3 if is_speculation(sentence) else 0)
    # A long sentence makes several claims, and no one passage settles them all.
    brevity = min(1, WIELDY_WORDS / len(claim.text.split()))
    subject = sentence.form.pronoun_subject
    is_vague = subject and not any(
        reference.span.overlaps(subject) for reference in sentence.references
    )
    return specific * contestable * brevity * (VAGUE if is_vague else 1) * (1.2 if opens else 1)
