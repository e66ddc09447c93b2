"""Whose word an article stands behind when it passes it on, and whose is mere hearsay."""

from __future__ import annotations

from typing import TYPE_CHECKING

from claimstream.text.grammar import children, is_name
from claimstream.text.rebuttals import FALSE, HEARSAY
from claimstream.text.words import stem, word_set

if TYPE_CHECKING:
    from spacy.tokens import Token

_ON_RECORD = word_set(
    """official authority police ministry department agency bureau office court commission institute
    university service council study report research researcher scientist datum data figure
    statistic census record survey analysis audit result"""
)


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
