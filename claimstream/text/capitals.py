"""Finds names by their capitals alone, in text that is not parsed: it is only being searched or
sorted, or it is not in English."""

import re

from claimstream.text.names import MONTHS, TITLES, WEEKDAYS
from claimstream.text.words import FUNCTION_WORDS, WORD

Run = tuple[str, ...]

HEADLINE_WORDS = 5

_CAPITALISED = r"[A-ZÀ-ÖØ-ÞĀ-Ž][\w’'&-]*"
# A short number right after a name is part of it: Apollo 11, Pi 5.
_RUN = re.compile(
    rf"(?<![\w'’]){_CAPITALISED}"
    rf"(?:(?:(?<=\b[A-Z])\.)? (?:(?:de|da|van|von|al|bin) )?{_CAPITALISED})*"
    r"(?: \d{1,3}\b(?![,.]\d|%))?"
)
_ABBREVIATION = re.compile(r"\b(?:[A-Z]\.){2,}")
_SPELLED_OUT = {"United States": "US", "United Kingdom": "UK", "Great Britain": "UK"}


def capitalised(text: str) -> list[Run]:
    """Return the runs of capitalised words, without leading titles, dates or function words."""
    found = []
    # "Orr's Bakery" is two names.
    for run in _RUN.finditer(_plain(text).replace("'s ", ", ").replace("’s ", ", ")):
        words = WORD.findall(run[0])
        while words and _is_ordinary(words[0]):
            del words[0]
        if words and not words[0].isdigit():
            found.append(tuple(words))
    return found


def surely_names(sentence: str) -> list[Run]:
    """Return the capitalised runs, except a lone first word, whose capital may mean nothing."""
    return [
        run
        for run in capitalised(sentence)
        if len(run) > 1 or not run[0].istitle() or not sentence.startswith(run[0])
    ]


def is_in_title_case(sentence: str) -> bool:
    """Whether the sentence is capitalised like a headline. A short one is not: it may be a name."""
    words = [word for word in sentence.split() if word[0].isalpha() and word not in FUNCTION_WORDS]
    return len(words) >= HEADLINE_WORDS and all(word[0].isupper() for word in words)


def _is_ordinary(word: str) -> bool:
    if word in MONTHS or word in WEEKDAYS or word.lower() in TITLES:
        return True
    return word.lower() in FUNCTION_WORDS and not (word.isupper() and len(word) > 1)


def _plain(text: str) -> str:
    text = _ABBREVIATION.sub(lambda letters: letters[0].replace(".", ""), text)
    for spelled, short in _SPELLED_OUT.items():
        text = text.replace(spelled, short)
    return text
