"""Finds names by their capitals, and tells whether another text uses them."""

import re
from itertools import takewhile
from typing import Literal

from claimstream.text.words import FUNCTION_WORDS, WORD, stem, word_set

Name = tuple[str, ...]
Mention = Literal["named", "namesake", "absent"]

MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
)  # fmt: skip
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
SHORT_TITLES = word_set("mr mrs ms dr prof sen rep gov gen rev")
TITLES = SHORT_TITLES | word_set(
    """miss professor sir dame lord lady president vice prime minister chancellor senator
    representative governor mayor secretary judge justice general captain chief chairman ceo coach
    councillor former pope speaker"""
)

_CAPITALISED = r"[A-ZÀ-ÖØ-ÞĀ-Ž][\w’'&-]*"
# A short number right after a name is part of it: Apollo 11, Pi 5.
_RUN = re.compile(
    rf"(?<![\w'’]){_CAPITALISED}"
    rf"(?:(?:(?<=\b[A-Z])\.)? (?:(?:de|da|van|von|al|bin) )?{_CAPITALISED})*"
    r"(?: \d{1,3}\b(?![,.]\d|%))?"
)
_ABBREVIATION = re.compile(r"\b(?:[A-Z]\.){2,}")
_SAME = (
    word_set("us usa america american"),
    word_set("uk britain british"),
    word_set("st saint"),
    word_set("netherlands dutch"),
    word_set("france french"),
    word_set("spain spanish"),
    word_set("co2 carbon"),
    word_set("covid coronavirus"),
)
_SPELLED_OUT = {"United States": "US", "United Kingdom": "UK", "Great Britain": "UK"}


def names(text: str) -> list[Name]:
    """Runs of capitalised words. A sentence's first word counts unless it is a function word."""
    found = []
    # "Orr's Bakery" is two names.
    for run in _RUN.finditer(re.sub(r"(?<=\w)['’]s\b", ",", _plain(text))):
        words = WORD.findall(run[0])
        while words and _is_ordinary(words[0]):
            del words[0]
        if words and not words[0].isdigit():
            found.append(tuple(words))
    return found


def proper_names(sentence: str) -> list[Name]:
    """Without a lone first word, whose capital may mean nothing."""
    return [
        name
        for name in names(sentence)
        if len(name) > 1 or not name[0].istitle() or not sentence.startswith(name[0])
    ]


def without_titles(text: str) -> str:
    """Without an office before a full name. "Mrs" before a surname alone tells people apart."""
    titles = rf"\b(?:(?=[A-Z])(?i:{'|'.join(sorted(TITLES))})\.? )++"
    return re.sub(rf"{titles}(?=[A-Z]\w+ [A-Z])", "", text)


def mention(name: Name, text: str) -> Mention:
    """A namesake shares part of the name and differs in another: Jane Orr for John Orr."""
    others = names(text)
    words = WORD.findall(_plain(text))
    if len(name) == 1:
        initials = {"".join(word[0] for word in other) for other in others if len(other) > 1}
        return "named" if name[0] in initials or _among(name[0], words) else "absent"
    if any(_contains(other, name) for other in others) or _spelled_in(name, words):
        return "named"
    if "".join(word[0] for word in name) in words:
        return "named"
    sharing = [other for other in others if any(_among(word, other) for word in name)]
    rivals = [other for other in sharing if _is_rival(name, other)]
    shortened = [other for other in sharing if other not in rivals]
    # A bare "Orr" means whichever Orr the text has named in full.
    if any(not any(_contains(rival, short) for rival in rivals) for short in shortened):
        return "named"
    return "namesake" if rivals else "absent"


def _is_rival(name: Name, other: Name) -> bool:
    if _contains(name, other):
        return False
    # Both ends alike is one person with another middle name.
    return not (_alike(name[0], other[0]) and _alike(name[-1], other[-1])) and not (
        len(other) > 1 and _contains(name, other[-2:])
    )


def _contains(whole: Name, part: Name) -> bool:
    return all(_among(word, whole) for word in part if len(word) > 1 or word.isdigit())


def _spelled_in(name: Name, words: list[str]) -> bool:
    """For a name that is only capitalised in one of the two texts."""
    return f" {' '.join(map(stem, name))} " in f" {' '.join(map(stem, words))} "


def _among(word: str, words: Name | list[str]) -> bool:
    return any(_alike(word, other) for other in words)


def _alike(one: str, other: str) -> bool:
    """Allows for Kenya and Kenyan, Sweden and Swedish, Dave and David."""
    if stem(one) == stem(other):
        return True
    if not other[0].isupper() and other.lower() not in ("carbon", "coronavirus"):
        return False
    one, other = stem(one), stem(other)
    if any(one in group and other in group for group in _SAME):
        return True
    shared = sum(1 for _ in takewhile(bool, map(str.__eq__, one, other)))
    shorter = min(len(one), len(other))
    return one.isalpha() and shared >= max(3, shorter - 1) and abs(len(one) - len(other)) <= 3


def _is_ordinary(word: str) -> bool:
    if word in MONTHS or word in WEEKDAYS or word.lower() in TITLES:
        return True
    return word.lower() in FUNCTION_WORDS and not (word.isupper() and len(word) > 1)


def _plain(text: str) -> str:
    text = _ABBREVIATION.sub(lambda letters: letters[0].replace(".", ""), text)
    for spelled, short in _SPELLED_OUT.items():
        text = text.replace(spelled, short)
    return text
