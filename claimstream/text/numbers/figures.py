"""Numbers as they are written, and a number or a date as the range of values that it allows."""

import math
import re
from dataclasses import dataclass, replace
from typing import Literal

Agreement = Literal["agrees", "differs", "unclear"]

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_ONES.split())} | {
    word: n * 10 for n, word in enumerate(_TENS.split(), start=2)
}
_SCALES = {
    "dozen": 12, "hundred": 1e2, "thousand": 1e3, "k": 1e3, "lakh": 1e5, "million": 1e6, "m": 1e6,
    "mm": 1e6, "mn": 1e6, "mln": 1e6, "mil": 1e6, "mio": 1e6, "crore": 1e7, "billion": 1e9,
    "bn": 1e9, "bln": 1e9, "b": 1e9, "trillion": 1e12, "tn": 1e12, "trn": 1e12,
}  # fmt: skip

_WORD = rf"(?:{'|'.join(sorted(_WORDS, key=len, reverse=True))})\b"
SMALL = rf"{_WORD}(?:[- ]{_WORD})?"
_AMBIGUOUS = ("mm", "m", "k", "b")
SHORT_SCALE = f"(?:{'|'.join(_AMBIGUOUS)})"
"""These are scales only in a sum of money, or before what they count."""
SCALE = f"(?:{'|'.join(word for word in _SCALES if word not in _AMBIGUOUS)})"
POWER = re.compile(r"\s?[×x]\s?10\^[-−]?\d{1,2}")
FRACTION = re.compile(r"[ +]\d{1,2}⁄[1-9]\d?")
NUMERAL = (
    r"(?:(?:\d{1,3}(?:,\d{2,3}){1,9}|\d{1,3}(?:[ \xa0\u202f]\d{3}\b){1,9}|\d{1,30})(?:\.\d{1,30})?"
    rf"(?:{POWER.pattern}|{FRACTION.pattern})?"
    rf"|(?:{_WORD}|a) hundred (?:and )?{SMALL}|{SMALL}(?: and a half)?"
    rf"|(?:half |a quarter of |three quarters of )?a(?= {SCALE}\b))"
)


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    kind: str
    """Only figures of one kind are compared: "date", "count", "tally", "$", "[length]"…"""
    low: float
    high: float
    value: float | None = None
    """The value as written, where the range only allows for its rounding."""

    @property
    def is_physical(self) -> bool:
        return "[" in self.kind

    def moved(self, by: int) -> "Figure":
        return replace(self, start=self.start + by, end=self.end + by)


def agreement(claimed: Figure, stated: Figure) -> Agreement:
    """Whether what a source states makes the claimed figure right, wrong or neither."""
    if claimed.kind == "tally":
        return "agrees" if (claimed.low, claimed.high) == (stated.low, stated.high) else "differs"
    low, high = (stated.low, stated.high) if stated.value is None else (stated.value, stated.value)
    if claimed.low <= low and high <= claimed.high:
        return "agrees"
    # "More than 40" is settled by "40", though 40 may have been rounded from 40.3.
    if claimed.value is not None:
        low, high = stated.low, stated.high
    return "differs" if high < claimed.low or low > claimed.high else "unclear"


def overlap(first: Figure, other: Figure) -> bool:
    return first.low <= other.high and other.low <= first.high


def value_of(numeral: str) -> float:
    if POWER.search(numeral):
        return value_of(POWER.sub("", numeral)) * power_in(numeral)
    if fraction := FRACTION.search(numeral):
        above, below = fraction[0][1:].split("⁄")
        return value_of(numeral[: fraction.start()]) + int(above) / int(below)
    if numeral[0].isdigit():
        return float(re.sub(r"[^\d.]", "", numeral))
    spelled = numeral.lower()
    for share, words in ((0.5, "half a"), (0.25, "a quarter of a"), (0.75, "three quarters of a")):
        if spelled == words:
            return share
    hundreds, _, rest = spelled.rpartition(" hundred ")
    units = sum(_WORDS.get(word, 0) for word in re.split("[- ]", rest)) if rest != "a" else 1
    half = 0.5 if rest.endswith("half") else 0.0
    return (100 * value_of(hundreds) if hundreds else 0) + units + half


def power_in(numeral: str) -> float:
    """Return the factor that the "×10^24" in a numeral stands for, or 1 if it has none."""
    return 10.0 ** int(numeral.partition("^")[2].replace("−", "-") or 0)


def scale_of(words: str) -> float:
    return math.prod(_SCALES[word.rstrip("s")] for word in re.findall(r"[a-z]+", words.lower()))
