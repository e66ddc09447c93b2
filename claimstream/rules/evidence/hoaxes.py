"""Finds the passages that call a claim a hoax.

An article that debunks a story must repeat it, often in a paragraph of its own, which alone
would read as support.
"""

from claimstream.schemas.documents import Passage
from claimstream.text.grammar import Parse
from claimstream.text.parsed import Parsed, ParsedClaim
from claimstream.text.rebuttals import FALSE
from claimstream.text.speech import calls_a_story_false
from claimstream.text.words import content, coverage

LEAST_COVERAGE = 0.4
"""The share of the claim's words that such a passage has."""


def may_call_it_a_hoax(claim: str, passage: Passage) -> bool:
    """By its words alone, which is cheap enough for everything that a search finds."""
    has_the_word = content(passage.text) & FALSE and not content(claim) & FALSE
    return bool(has_the_word) and coverage(claim, passage.titled) >= LEAST_COVERAGE


def calls_it_a_hoax(claim: ParsedClaim, passage: Passage, parse: Parse) -> bool:
    """That a story is false does not touch the claim that it was told, or that it is not so."""
    if claim.denials or not may_call_it_a_hoax(claim.text, passage):
        return False
    if any(frame.mode in ("quotes", "alleges") for found in claim.frames for frame in found):
        return False
    return any(map(calls_a_story_false, Parsed(passage.text, parse).sentences))
