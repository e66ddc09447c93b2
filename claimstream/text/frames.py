"""How a sentence holds words without asserting them, and whose word it stands behind."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from claimstream.text.grammar import children, is_name
from claimstream.text.rebuttals import FALSE, HEARSAY
from claimstream.text.words import stem, word_set

if TYPE_CHECKING:
    from spacy.tokens import Token

Mode = Literal["quotes", "asks", "predicts", "hedges", "alleges", "debunks", "instructs"]

DISOWNING = word_set("deny fear joke suspect reject dismiss")
ALLEGING = DISOWNING | word_set("claim allege insist argue believe think rumour rumor")
ACCUSING = word_set("accuse suspect charge")
ALLEGEDLY = word_set("allegedly reportedly purportedly supposedly")
SUGGESTING = word_set("may might could suggest seem appear possibly perhaps")
FORESEEING = word_set(
    "will expect forecast predict project schedule plan hope aim intend promise propose likely due"
)

_ON_RECORD = word_set(
    """official authority police ministry department agency bureau office court commission institute
    university service council study report research researcher scientist datum data figure
    statistic census record survey analysis audit result"""
)


@dataclass(frozen=True)
class Frame:
    """Words that a sentence holds, and does not stand behind."""

    mode: Mode
    content: str
    rest: str = ""
    """What the sentence asserts besides."""
    speaker: str = ""
    is_main: bool = True
    """False for a frame in an aside, such as "which could be seen from the coast"."""
    is_disowned: bool = False
    """The speaker denied or feared the content, or did not say it."""


def mode_of(found: list[Frame]) -> Mode | None:
    """Return the mode of the sentence's main frame, or None if it asserts its main clause."""
    return next((frame.mode for frame in found if frame.is_main), None)


Framed = tuple[Frame, list["Token"]]
"""A frame, and the words that it holds."""


def is_authority(voice: Token) -> bool:
    """Whether the speaker is an official or scientific source, or a cited organisation.

    Only the head of the phrase counts: a police officer's neighbour is no authority.
    """
    if is_hearsay(voice):
        return False
    if voice.lemma_.lower().removesuffix("s") in _ON_RECORD or voice.lemma_.lower() in _ON_RECORD:
        return True
    # A newspaper reports and an agency is cited, where a party or a firm "says".
    is_cited = voice.head.lemma_ in ("report", "confirm", "to")
    is_body = voice.ent_type_ == "ORG" or (is_name(voice) and bool(children(voice, "det")))
    return is_body and (is_cited or voice.text.isupper())


def is_hearsay(voice: Token) -> bool:
    """Whether the source is mere hearsay. A viral post is, and the Washington Post is not."""
    words = [voice, *children(voice, "amod", "compound")]
    return any(stem(word.text) in HEARSAY | FALSE and not is_name(word) for word in words)
