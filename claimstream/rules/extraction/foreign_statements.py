"""Picks an article's claims in a language that there is no parser for: whole, plain sentences."""

import re

from claimstream.rules.extraction.statements import LEAD, Statement
from claimstream.text.capitals import surely_names
from claimstream.text.foreign import HEARSAY
from claimstream.text.sentences import sentences

WORDS = range(4, 36)
WORTH = 0.5
"""The check-worthiness assumed for these claims, since that model knows only English."""

_LEANS_OR_OPINES = re.compile(
    r"(?i)\b(?:ich|wir|er|sie|dies\w*|dabei|damit|dort|je|nous|vous|ils?|elles?|cet?|cette|ces|cela"
    r"|eu|nós|el[ea]s?|isso|ess[ea]s?|est[ea]s?)\b|[\"“:]"
)


def statements(text: str, limit: int) -> list[Statement]:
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
