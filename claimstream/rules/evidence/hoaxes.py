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
"""The share of the claim's words that a passage must have to be calling that claim a hoax."""


def may_call_it_a_hoax(claim: str, passage: Passage) -> bool:
    """Screen a passage by its words alone, which is cheap enough for every search result."""
    has_the_word = content(passage.text) & FALSE and not content(claim) & FALSE
    return bool(has_the_word) and coverage(claim, passage.titled) >= LEAST_COVERAGE


def calls_it_a_hoax(claim: ParsedClaim, passage: Passage, parse: Parse) -> bool:
    """Whether the passage calls the claim a false story.

    A claim that denies the story, or only says that it was told, is not touched by that.
    """
    if claim.denials or not may_call_it_a_hoax(claim.text, passage):
        return False
    if any(frame.mode in ("quotes", "alleges") for found in claim.frames for frame in found):
        return False
    return any(map(calls_a_story_false, Parsed(passage.text, parse).trees))
