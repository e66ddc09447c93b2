"""Tells a transcript from other sources. A speech shows what was said, and not what is so."""

import re
from collections.abc import Sequence
from functools import lru_cache

from claimstream.schemas.locators import Locator
from claimstream.text.names import TITLES
from claimstream.text.speakers import is_lead_in
from claimstream.text.turns import known_turns, labelled_turns
from claimstream.text.words import FUNCTION_WORDS, WORD, fold, word_set

ONLY_SAID = "That shows it was said, not that it is true."

_QUOTED = re.compile(r"“[^“”]*”|\"[^\"]*\"")
_TALK = re.compile(r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur)\b")
_NO_NAMES = TITLES | FUNCTION_WORDS | word_set("speaker unidentified male female guest host")


def is_transcript(text: str, locators: Sequence[Locator] = ()) -> bool:
    return bool(known_turns(locators) or labels_in(text))


@lru_cache(maxsize=64)
def labels_in(text: str) -> list[Locator]:
    """Return where each turn of a written transcript begins, or nothing for any other text.

    A dateline ("LONDON:") and a form's fields look like labels, but no one talks after them.
    """
    turns = labelled_turns(text)
    names = {turn.speaker for turn in turns if turn.speaker and not is_lead_in(turn.speaker)}
    is_dialogue = len(names) > 1 and all(name.isupper() for name in names)
    if not (is_dialogue or (names and _TALK.search(_QUOTED.sub("", text)))):
        return []
    return [Locator(start=turn.start, speaker=turn.speaker) for turn in turns]


def name_words(name: str) -> set[str]:
    """Return the words that tell who someone is. "THE PRESIDENT" and "SPEAKER 2" have none."""
    return {word for word in WORD.findall(fold(name)) if not word.isdigit()} - _NO_NAMES
