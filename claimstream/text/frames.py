"""The ways in which a sentence holds words without asserting them, and the verbs that do so."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from claimstream.text.words import word_set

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
