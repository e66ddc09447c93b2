"""Whether two names are the same one, a country's among them, and names found by their capitals."""

import re
from functools import cache

from countryinfo import CountryInfo
from nicknames import NickNamer
from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from claimstream.text.words import FUNCTION_WORDS, WORD, fold, stem, word_set

LONGEST_NAME = 4
"""The most words that a country's name is taken to have."""

_EVERYDAY = {"britain": "united kingdom", "america": "united states"}

Key = tuple[str, ...]
"""A name's words, folded and without its titles."""

SPELLING_VARIANT = 85
"""The similarity, out of 100, of "Gaddafi" and "Qaddafi". "Warner" and "Warren" fall short."""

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
_SOUNDS = str.maketrans("cgqeiouy", "kkkaaaaa", "h")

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


def with_countries_as_one_word(words: tuple[str, ...]) -> tuple[str, ...]:
    """Give each country one name, so that "us", "american" and "united states" become equal.

    The words must already be folded.
    """
    found: list[str] = []
    while words:
        runs = (words[:length] for length in range(LONGEST_NAME, 0, -1))
        run = next((run for run in runs if run in _countries()), words[:1])
        found.append(_countries().get(run, run[0]))
        words = words[len(run) :]
    return tuple(found)


def is_country(word: str) -> bool:
    """Whether a word that `with_countries_as_one_word` returned names a country."""
    return word in _names()


@cache
def _names() -> frozenset[str]:
    return frozenset(_countries().values())


@cache
def _countries() -> dict[tuple[str, ...], str]:
    known = CountryInfo.all()
    found: dict[tuple[str, ...], str] = {(word,): name for word, name in _EVERYDAY.items()}
    # A territory shares its country's demonym, so the most populous bearer comes last and stays.
    for name in sorted(known, key=lambda name: known[name].get("population") or 0):
        spellings = [name, *known[name].get("altSpellings", [])]
        initials = {"".join(filter(str.isupper, spelling.title())) for spelling in spellings}
        initials |= {"".join(filter(str.isupper, words)) for words in spellings if " " in words}
        # "UK" and "USA" are how people write, and codes such as "BEN" are not.
        written = [words for words in spellings if not words.isupper() or words in initials]
        demonym = known[name].get("demonym") or name
        for words in [*written, demonym, f"{demonym}s"]:
            found[_key(words)] = name
    return found | {_key(name): name for name in known}


def _key(name: str) -> tuple[str, ...]:
    return tuple(word for word in WORD.findall(fold(name)) if word not in ("the", "of"))


def without_titles(text: str) -> str:
    """Remove titles before full names. One before a bare surname stays: it tells people apart."""
    titles = rf"\b(?:(?=[A-Z])(?i:{'|'.join(sorted(TITLES))})\.? )++"
    return re.sub(rf"{titles}(?=[A-Z]\w+ [A-Z])", "", text)


def same_name(first: Key, other: Key, *, of_people: bool = True) -> bool:
    """Whether two names match, allowing for short forms, initials, nicknames and demonyms."""
    shorter, longer = sorted((first, other), key=len)
    if len(shorter) == 1 and shorter[0] == "".join(word[0] for word in longer if word != "of"):
        return True
    shorter, longer = sorted(map(with_countries_as_one_word, (shorter, longer)), key=len)
    if of_people and len(shorter) > 1 and same_word(shorter[-1], longer[-1]):
        return any(_same_forename(shorter[0], word) for word in longer[:-1])
    return bool(shorter) and all(any(same_word(a, b) for b in longer) for a in shorter)


def same_word(first: str, other: str) -> bool:
    """Whether two words are spellings of the same one.

    Countries and numbers must match exactly: Austria is not Australia, nor 1974 1975.
    """
    if (is_country(first) and is_country(other)) or first.isdigit() or other.isdigit():
        return first == other
    return stem(first) == stem(other) or fuzz.ratio(first, other) >= SPELLING_VARIANT


def is_respelling(first: str, other: str) -> bool:
    """Whether two words are a letter or two apart, and so one is probably a slip for the other.

    "Jim" and "Jimmy" are not, nor two ways to write a foreign name: "Gaddafi" and "Qadhafi".
    """
    is_near = OSA.distance(first, other) <= (1 if min(len(first), len(other)) < 6 else 2)
    forms = _nicknames().nicknames_of
    is_a_form = first in forms(other) or other in forms(first)
    return is_near and not is_a_form and _sound(first) != _sound(other)


def is_forename(word: str) -> bool:
    """Whether a word in lower case is a common English forename, or a short form of one."""
    return bool(_nicknames().nicknames_of(word) or _nicknames().canonicals_of(word))


def _sound(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word.translate(_SOUNDS))


def _same_forename(first: str, other: str) -> bool:
    forms = _nicknames().nicknames_of
    return same_word(first, other) or first in forms(other) or other in forms(first)


@cache
def _nicknames() -> NickNamer:
    return NickNamer()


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
