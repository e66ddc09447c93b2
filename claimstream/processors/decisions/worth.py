"""Picks the sentences of an article that are most worth checking."""

import re

from claimstream.identity import normalise
from claimstream.text.sentences import Span, sentences

WORDS = range(4, 51)

_STATEMENT = re.compile(r"[.!][\"'”’)]*$")
# Nothing resolves what these refer to, so such a sentence cannot be checked alone.
_LEANS_ON_CONTEXT = re.compile(
    r"\W*(he|she|it|they|his|her|its|their|this|that|these|those|but|and|so|however)\b", re.I
)
_PERSONAL = re.compile(r"\b(I|[Ww]e|[Yy]ou|[Mm]y|[Oo]ur|[Yy]our)\b")
_NOT_FACT = re.compile(
    r"\b(should|ought|may|might|could|perhaps|maybe|probably|hopefully|frankly|surely"
    r"|subscribe|newsletter|cookies|[Cc]opyright|[Cc]lick)\b|https?://|©"
)
_NUMBER = re.compile(r"\d[\d,.]*|\b(?:hundred|thousand|million|billion|percent|half|double)\b")
_NAME = re.compile(r"(?<=\s)[A-Z][\w'’-]+(?: [A-Z][\w'’-]+)*")


def worth(sentence: str) -> float:
    """Higher for concrete statements of fact; zero for what cannot be checked."""
    words = len(sentence.split())
    if words not in WORDS or not _STATEMENT.search(sentence):
        return 0
    if _LEANS_ON_CONTEXT.match(sentence) or _PERSONAL.search(sentence):
        return 0
    if _NOT_FACT.search(sentence):
        return 0
    numbers, names = len(_NUMBER.findall(sentence)), len(_NAME.findall(sentence))
    # A long sentence usually makes several claims, and no one passage settles them all.
    return (1 + 2 * min(numbers, 1) + min(names, 2)) * min(1, 22 / words)


def pick_claims(text: str, limit: int) -> list[Span]:
    """The best distinct sentences, in the order of the text."""
    distinct: dict[str, Span] = {}
    for span in sentences(text):
        if worth(span.of(text)):
            distinct.setdefault(normalise(span.of(text)), span)
    return sorted(sorted(distinct.values(), key=lambda span: -worth(span.of(text)))[:limit])
