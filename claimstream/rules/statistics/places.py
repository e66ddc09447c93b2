"""The places that a table's rows and a claim's words name."""

import re
from collections.abc import Container, Iterator
from functools import cache
from typing import NamedTuple

from countryinfo import CountryInfo

from claimstream.text.names import is_country, with_countries_as_one_word
from claimstream.text.sentences import Span
from claimstream.text.words import FUNCTION_WORDS, fold, word_set

WORLD, EU = "world", "european union"
LONGEST_NAME = 6
"""The most words that a place's name may have."""

_WORD = re.compile(r"\b(?:[A-Z]\.){2,3}|[^\W_]+")
_OTHER_NAMES = {
    WORLD: r"world|worldwide|global(?:ly)?|globe|planet|earth",
    EU: r"eu(?:27(?: 2020)?)?|european union(?: 27.{0,30})?",
    "euro area": r"ea\d\d|euro ?zone|euro area(?: \d\d.{0,30})?",
    "europe": "european", "africa": "african", "asia": "asian",
    "united kingdom": "britons?|brits?", "spain": "spaniards?", "denmark": "danes?",
    "finland": "finns?", "sweden": "swedes?", "poland": "poles?", "turkey": "turks?",
    "south korea": "korea|koreans?",
}  # fmt: skip
_MEMBERS = {
    EU: word_set(
        "AT BE BG CY CZ DE DK EE ES FI FR GR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK"
    ),
    "g7": word_set("CA DE FR GB IT JP US"),
}
# Eurostat's codes, where they are not ISO's.
_OTHER_CODES = {"EL": "greece", "UK": "united kingdom"}
_SIZEABLE_POPULATION = 500_000
"""Countries with fewer people may be missing from a table that is used to rank a group."""


class Mention(NamedTuple):
    span: Span
    key: str


def key_of(name: str) -> str:
    words = [fold(word).replace(".", "") for word in _WORD.findall(name)]
    plain = tuple(word for word in words if word not in ("the", "of"))
    written = " ".join(plain)
    for key, names in _OTHER_NAMES.items():
        if re.fullmatch(names, written):
            return key
    as_country = with_countries_as_one_word(plain)
    return as_country[0] if len(as_country) == 1 else written


def country_of(code: str) -> str | None:
    return _codes().get(code)


def country_name(key: str) -> str:
    return str(CountryInfo.all()[key]["name"])


def provinces(country: str) -> set[str]:
    return {key_of(name) for name in CountryInfo.all()[country].get("provinces") or []}


@cache
def namesakes() -> set[str]:
    """Return the names that some country's states or provinces have."""
    return {name for country in CountryInfo.all() for name in provinces(country)}


@cache
def groups() -> dict[str, frozenset[str]]:
    """Return the groups within which a claim may rank a country, each with its members."""
    found: dict[str, set[str]] = {
        name: {_codes()[code] for code in codes} for name, codes in _MEMBERS.items()
    }
    for country, facts in CountryInfo.all().items():
        for name in filter(None, [WORLD, facts.get("region"), facts.get("subregion")]):
            found.setdefault(fold(name), set()).add(country)
    return {name: frozenset(members) for name, members in found.items()}


def sizeable(countries: frozenset[str]) -> set[str]:
    known = CountryInfo.all()
    return {
        name for name in countries if (known[name].get("population") or 0) >= _SIZEABLE_POPULATION
    }


def possible(text: str) -> Iterator[Mention]:
    """Yield each run of words that could name a place, the longest first at each start."""
    words = list(_WORD.finditer(text))
    for number, first in enumerate(words):
        # "As" and "In" open sentences, and are also the codes of countries.
        is_small_word = fold(first[0]) in FUNCTION_WORDS and not first[0].isupper()
        is_name = first[0][0].isupper() and not is_small_word
        for last in reversed(words[number : number + (LONGEST_NAME if is_name else 1)]):
            span = Span(first.start(), last.end())
            if is_name and last[0] not in ("the", "of"):
                yield Mention(span, key_of(span.of(text)))
            elif last is first and key_of(first[0]) in (WORLD, "euro area"):
                yield Mention(span, key_of(first[0]))


def mentioned(text: str, known: Container[str] = ()) -> list[Mention]:
    """Find the countries, groups of countries and `known` places that the text names."""
    found: list[Mention] = []
    for mention in possible(text):
        is_place = mention.key in known or mention.key in groups() or is_country(mention.key)
        if is_place and not (found and mention.span.start < found[-1].span.end):
            found.append(mention)
    return found


@cache
def _codes() -> dict[str, str]:
    # Wales is listed with the United Kingdom's codes. Sorting by population lets the most populous
    # holder of a code overwrite the others.
    by_size = sorted(CountryInfo.all().items(), key=lambda item: item[1].get("population") or 0)
    return _OTHER_CODES | {
        str(code): key_of(name)
        for name, facts in by_size
        for form, code in (facts.get("ISO") or {}).items()
        if form.startswith("alpha") and code
    }
