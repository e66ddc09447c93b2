"""Knows a country by any of its names, and by what its people are called."""

from functools import cache

from countryinfo import CountryInfo

from claimstream.text.words import WORD, fold

LONGEST_NAME = 4
"""The most words that a country's name is taken to have."""

_EVERYDAY = {"britain": "united kingdom", "america": "united states"}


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
