"""Words: how many two texts share, and the words and pairs that the small classifiers count."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from snowballstemmer.english_stemmer import EnglishStemmer

WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")

# Unicode cannot decompose these into a plain letter and a mark.
_PLAIN_LETTERS = str.maketrans("øłđðħı’", "olddhi'") | str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th"}
)

_TOKEN = re.compile(r"\d[\d,.]*\d|[^\W_]+(?:['’][^\W_]+)*|[!?%$:…\"“”]")
_DATELINE = re.compile(
    r"\A.{0,80}?\((?:Reuters|AP|AFP|UPI|CNN)\)\s*[-–—]*\s*"
    r"|\A(?:[A-Z][A-Z .]{3,}(?:, [\w .]{2,30})?|[A-Z][\w ]{2,20}, [A-Z][\w.]{1,6}) [-–—]+ "
)


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def any_of(listing: str) -> str:
    """Return a pattern for any entry of a comma-separated list, trying the longest first."""
    entries = sorted((" ".join(entry.split()) for entry in re.split(r",\s", listing)), key=len)
    return f"(?:{'|'.join(reversed(entries))})"


DETERMINERS = word_set("a an the this that these those his her its their our my your each every")
PREPOSITIONS = word_set(
    """about above across after against along amid among around as at before behind below between
    beyond by despite during for from in inside into like near of off on onto out outside over per
    since through throughout to toward towards under until up upon via with within without"""
)
AUXILIARIES = word_set(
    "am is are was were has have had do does did will would can cannot could may might must should"
)
PRONOUNS = word_set("i me we us you he him she it they them there who whom whose which what")
FUNCTION_WORDS = (
    DETERMINERS
    | PREPOSITIONS
    | AUXILIARIES
    | PRONOUNS
    | word_set(
        """all also although and any be because been being both but even however if just many more
        most much no nor not now once one only or other several so some still such than then though
        too very whatever when where whether while why how yes yet"""
    )
)


def fold(word: str) -> str:
    """Return the word in lower case and without accents."""
    plain = unicodedata.normalize("NFKD", word.casefold()).translate(_PLAIN_LETTERS)
    return "".join(letter for letter in plain if not unicodedata.combining(letter))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    return str(EnglishStemmer().stemWord(fold(word)))


def content(text: str) -> set[str]:
    """Return the stems of the words that carry meaning."""
    return {stem(word) for word in WORD.findall(text) if word.lower() not in FUNCTION_WORDS}


def coverage(text: str, by: str) -> float:
    """Return the share of the text's content words that are also in `by`, or 1 if it has none."""
    wanted = content(text)
    return len(wanted & content(by)) / len(wanted) if wanted else 1.0


def as_sentence(text: str) -> str:
    text = " ".join(text.split()).strip(" ,;:–—-")
    ending = "" if re.search(r"[.!?][\"'”’)]*$", text) else "."
    first = text[:1] if re.match(r"[a-z]+[A-Z]", text) else text[:1].upper()
    return first + text[1:] + ending


class Term(NamedTuple):
    name: str
    start: int
    end: int


def dateline_end(text: str) -> int:
    """Return the offset at which the story starts, after any "GENEVA (Reuters) -"."""
    dateline = _DATELINE.match(text)
    return dateline.end() if dateline else 0


def terms(text: str) -> list[Term]:
    """Return the text's terms, leaving out a dateline, which would give the publisher away."""
    tokens = list(_TOKEN.finditer(text, dateline_end(text)))
    words = [Term(_shape(token[0]), *token.span()) for token in tokens]
    pairs = [Term(f"{a.name} {b.name}", a.start, b.end) for a, b in pairwise(words)]
    shouts = [
        Term("<caps>", *token.span())
        for token in tokens
        if len(token[0]) > 3 and token[0].isupper()
    ]
    return words + pairs + shouts


def tf_idf(text: str, rarity: Mapping[str, float]) -> dict[str, float]:
    counts = Counter(term.name for term in terms(text) if term.name in rarity)
    weights = {name: (1 + math.log(count)) * rarity[name] for name, count in counts.items()}
    length = math.hypot(*weights.values())
    return {name: weight / length for name, weight in weights.items()}


def _shape(token: str) -> str:
    if token[0].isdigit():
        return "<year>" if re.fullmatch(r"(?:19|20)\d\d", token) else "<number>"
    return token.lower().translate(str.maketrans("’“”", '\'""'))
