"""The words and word pairs that the small classifiers count."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

_TOKEN = re.compile(r"\d[\d,.]*\d|[^\W_]+(?:['’][^\W_]+)*|[!?%$:…\"“”]")
_DATELINE = re.compile(
    r"\A.{0,80}?\((?:Reuters|AP|AFP|UPI|CNN)\)\s*[-–—]*\s*"
    r"|\A(?:[A-Z][A-Z .]{3,}(?:, [\w .]{2,30})?|[A-Z][\w ]{2,20}, [A-Z][\w.]{1,6}) [-–—]+ "
)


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
