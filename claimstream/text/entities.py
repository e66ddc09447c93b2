"""Tells an entity's name from its near misses: a Pi 4 is not a Pi 5, nor a Pi 5 Pro."""

import re
import unicodedata
from typing import Literal, NamedTuple

from rapidfuzz import fuzz

from claimstream.text.words import FUNCTION_WORDS, word_set

MISSPELT = 90
"""The similarity, out of 100, at which two words are the same. Austria and Australia get 87."""

Likeness = Literal["same", "unsure", "near miss", "vague", "other"]

_QUALIFIERS = word_set(
    """pro max mini plus ultra lite air zero nano se xl xs gt rs sport turbo hybrid slim edge fold
    north south east west northern southern eastern western upper lower little great greater old
    new port junior ii iii iv"""
)
_KINDS = word_set(
    """mount mt mountain lake river isle island bridge viaduct tower dam reservoir stadium arena
    tunnel city town county state company group inc ltd corp corporation mv ms ss model"""
)
_SETTLEMENTS = word_set("city town county state")
_OF_A_PAGE = word_set(
    """review reviews reviewed specs specifications specification tested test guide facts data
    datasheet profile overview price weight size dimensions launch launched announced vs wikipedia
    official technical features history information explained visit buy meet discover explore today
    now currently"""
)
_WORD = r"(?:[A-ZÀ-ÖØ-Þ]|[a-z]+(?=[A-Z\d]))[\w+]*(?:[-.]\w+)*"
_NAME = re.compile(
    rf"(?<![\w'’]){_WORD}(?: (?:(?:of|de|du|la|von|van) )?(?:{_WORD}|\d\w*(?:\.\d+)?\+?))*"
)


class Mention(NamedTuple):
    start: int
    end: int
    likeness: Likeness


def mentions(entity: str, text: str) -> list[Mention]:
    """Return every name in the text, with its likeness to the entity.

    "The Pi" is vague, since it could be any model.
    """
    wanted = _tokens(entity)
    # Names are found by their capitals, so capitalise the entity where it has none: "aspirin".
    for spelled in re.finditer(rf"(?<!\w){re.escape(entity.strip())}(?!\w)", text, re.IGNORECASE):
        if spelled[0].islower():
            text = text[: spelled.start()] + _capitalised(spelled[0]) + text[spelled.end() :]
    headline = not re.search(r"\b[a-z]{4}", text)
    return [
        Mention(*name.span(), _likeness(wanted, tokens, headline))
        for name in _NAME.finditer(text)
        if (tokens := _tokens(name[0]))
    ]


def _capitalised(text: str) -> str:
    return text.title() if len(text.title()) == len(text) else text


def _tokens(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name.replace("+", " plus"))
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    words = re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+", plain)
    return [word.lower() for word in words if word == "A" or word.lower() not in FUNCTION_WORDS]


def _likeness(wanted: list[str], found: list[str], headline: bool) -> Likeness:
    if "".join(wanted) == "".join(found):
        return "same"
    shared = [n for n, token in enumerate(found) if _among(token, wanted)]
    if not any(found[n].isalpha() and found[n] not in _KINDS | _QUALIFIERS for n in shared):
        return "other"
    missing = [token for token in wanted if not _among(token, found)]
    before, after = (
        found[: shared[0]],
        [word for word in found[shared[0] :] if not _among(word, wanted)],
    )
    after = after[: next((n for n, token in enumerate(after) if token in _OF_A_PAGE), len(after))]
    # Before a model's name may be its maker's. Before a place's, a word makes another: Blue Nile.
    numbered = any(token[0].isdigit() for token in wanted)
    extra = [
        word for word in before[-1:] if _marks_a_model(word) or not (numbered or _introduces(word))
    ]
    # In a headline, any word has a capital.
    extra += [
        word for word in after if _marks_a_model(word) or word in _KINDS or not headline or missing
    ]
    kinds = set(extra) & _KINDS
    other_kind = kinds and set(missing) & _KINDS and not _are_one_kind(kinds, missing)
    if set(extra) - (_KINDS - _SETTLEMENTS) or other_kind:
        return "near miss"
    if any(map(_marks_a_model, missing)):
        return "near miss" if any(token[0].isdigit() for token in found) else "vague"
    last = next((token for token in reversed(wanted) if token not in _KINDS), wanted[-1])
    # Everest is Mount Everest, but Kenya is not Mount Kenya.
    unlike = bool(kinds) != bool(set(missing) & _KINDS)
    return "unsure" if last in missing or unlike else "same"


def _introduces(token: str) -> bool:
    return token in _OF_A_PAGE or token.endswith("ing")


def _marks_a_model(token: str) -> bool:
    return token[0].isdigit() or token in _QUALIFIERS or len(token) == 1


def _are_one_kind(found: set[str], wanted: list[str]) -> bool:
    same = ({"mount", "mt", "mountain"}, {"isle", "island"}, {"mv", "ms"}, {"city", "town"})
    return any(found & group and group.intersection(wanted) for group in same)


def _among(token: str, tokens: list[str]) -> bool:
    return any(
        token == other or (token.isalpha() and fuzz.ratio(token, other) >= MISSPELT)
        for other in tokens
    )
