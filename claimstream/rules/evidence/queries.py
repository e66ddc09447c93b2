"""What to ask each kind of search provider about a claim, best first."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from claimstream.rules.calibration import RELEVANCE
from claimstream.rules.evidence import selection
from claimstream.schemas.dossiers import PassageReading
from claimstream.text.parsed import ParsedClaim
from claimstream.text.words import FUNCTION_WORDS, WORD, content

KEYWORDS = 6
NAME_WORDS = 7

_CAPITALISED = r"[A-ZÀ-ÖØ-Þ][\w’'&.+-]*"
_JOINER = r"(?:of|the|for|and|in|on|to|a|de|la|von|van|&)"
# Unlike a person's name, a title may have small words and numbers in it.
_TITLE = re.compile(
    rf"{_CAPITALISED}(?::? (?:{_JOINER} ){{0,2}}(?:{_CAPITALISED}|\d{{1,3}}\b))*"
    r"(?:, [A-Z]\.[A-Z]\b\.?)?"
)
_OPENING = re.compile(r"wikipedia:\w+:(\d+)")

Kind = Literal["encyclopedia", "database", "news", "web"]


@dataclass(frozen=True)
class Query:
    text: str
    language: str = "en"
    page: str | None = None
    """Asks for the rest of this document, of which only the opening is in memory."""
    claim: str = ""
    """The claim's text, for a provider that uses it to pick the sections of a page."""


def is_opening(document_id: str) -> bool:
    return bool(_OPENING.fullmatch(document_id))


def queries(
    kind: Kind, claim: ParsedClaim, language: str, read: Sequence[PassageReading] = ()
) -> list[Query]:
    """Return the queries for one kind of provider, best first.

    `read` holds the passages of earlier rounds, from which later queries are refined.
    """
    names, keywords = topics(claim), _keywords(claim)
    close = " ".join(keywords[:KEYWORDS])
    # A false claim's own words may be on no page, so a looser query follows.
    loose = " ".join(keywords[: max(2, min(len(keywords) - 1, KEYWORDS // 2))])
    best = max(read, key=lambda reading: reading.relevance, default=None)
    leads = (
        selection.leads(claim.text, best) if best and best.relevance >= RELEVANCE.related else None
    )
    linked = [" ".join(name) for name in leads.names[:1]] if leads else []
    texts = {
        "encyclopedia": [*names[:1], close, *names[1:3], *linked, loose],
        "database": names[:1],
        "news": [close, loose],
        "web": [claim.text, close, loose],
    }[kind]
    return [Query(text, language) for text in _distinct(texts)]


def deeper(read: Sequence[PassageReading], language: str) -> list[Query]:
    """Return queries for the rest of each relevant article of which only the opening was read."""
    ranked = sorted(
        (reading for reading in read if reading.relevance >= RELEVANCE.related),
        key=lambda reading: -reading.relevance,
    )
    pages = {
        reading.document_id: reading.title for reading in ranked if is_opening(reading.document_id)
    }
    return [Query(title, language, page) for page, title in pages.items()]


def topics(claim: ParsedClaim) -> list[str]:
    """Return what the claim is about, as an encyclopedia would title it, with its subject first."""
    text = _without_owners(claim.text).strip().removesuffix(".")
    titles = [match[0] for match in _TITLE.finditer(text) if _is_name(match)]
    names = [name.span.of(claim.text) for name in claim.names]
    opening = claim.subject.of(claim.text)
    if titles and (titles[0] in opening or not opening):
        return _distinct([*titles, *names])
    short = [opening] if len(opening.split()) <= NAME_WORDS else []
    return _distinct([*titles[:1], *short, *titles[1:], *names])


def _is_name(match: re.Match[str]) -> bool:
    return match.start() > 0 or " " in match[0] or match[0].lower() not in FUNCTION_WORDS


def _without_owners(text: str) -> str:
    return text.replace("'s ", ", ").replace("’s ", ", ")


def _keywords(claim: ParsedClaim) -> list[str]:
    """Return the claim's words to search for, names first.

    Figures are left out, since the page that refutes a claim has other ones.
    """
    words = WORD.findall(_without_owners(claim.text))
    named = {word for topic in topics(claim) for word in WORD.findall(topic)}
    acronyms = {word for word in named if len(word) > 1 and word.isupper()}
    kept = [
        word
        for word in dict.fromkeys(words)
        if word in acronyms or word.lower() not in FUNCTION_WORDS
        if word in named or not word.isdigit()
    ]
    return sorted(kept, key=lambda word: word not in named)


def _distinct(texts: Iterable[str]) -> list[str]:
    firsts: dict[frozenset[str], str] = {}
    for text in texts:
        if WORD.search(text):
            firsts.setdefault(frozenset(content(text) or [text]), text)
    return list(firsts.values())
