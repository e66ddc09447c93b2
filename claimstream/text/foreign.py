"""Rewrites the figures of German, French and Portuguese text in English, for the rules to compare.

The other words stay as they are, for the multilingual model to read.
"""

import re
from itertools import pairwise

from claimstream.text.names import MONTHS
from claimstream.text.sentences import sentences

_LOCAL_MONTHS = {
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "pt": """janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro
        dezembro""",
}
_BEFORE_A_FIGURE = {
    "more than": "mehr als|über|plus de|mais de",
    "less than": "weniger als|unter|moins de|menos de",
    "at least": "mindestens|au moins|pelo menos",
    "at most": "höchstens|bis zu|au plus|jusqu['’]à|no máximo",
    "nearly": "fast|knapp|près de|presque|quase",
    "about": "etwa|rund|ungefähr|circa|environ|cerca de|aproximadamente",
}
_BEFORE_A_YEAR = {
    "in": "im Jahre?|en|em", "before": "vor|avant|antes de", "after": "nach|après|depois de|após",
    "since": "seit|depuis|desde",
}  # fmt: skip
_SCALES = {
    "trillion": "Billion(?:en)?|billions?|bili(?:ão|ões)|trilh(?:ão|ões)",
    "billion": "Milliarden?|Mrd\\.|milliards?|bilh(?:ão|ões)|mil milhões",
    "million": "Million(?:en)?|Mio\\.|millions?|milh(?:ão|ões)",
    "thousand": "mil",
}
_UNITS = {
    "%": "%|Prozent|pour cent|por cento",
    "km": "Kilometern?|kilomètres?|qui(?:l[ôó])metros?",
    "metres": "Metern?|mètres?|metros?",
    "miles": "Meilen?|milles|milhas?",
    "feet": "Fuß|pieds|pés",
    "tonnes": "Tonnen|toneladas?",
    "years": "Jahren?|ans|anos",
    "euros": "Euro|euros|€",
    "dollars": "(?:US-)?Dollar|dólares|\\$",
}
HEARSAY = re.compile(
    r"(?i)\b(?:angeblich\w*|behaupt\w+|Gerücht\w*|falsch\w*|sagte?n?|prétend\w*|affirm\w+|rumeurs?"
    r"|faux|fausses?|aurai(?:t|ent)|déclar\w+|aleg\w+|afirm\w+|boatos?|fals[oa]s?|supost\w+"
    r"|disse(?:ram)?)\b|[«„]"
)

_NUMBER = re.compile(r"(?<![\d.,])(\d{1,3}(?:[. \u00a0\u202f]\d{3})+(?!\d)|\d+)(?:,(\d+))?")


def with_english_figures(text: str, language: str) -> str:
    text = _NUMBER.sub(_number, text)
    for month, local in zip(MONTHS, _LOCAL_MONTHS[language].split(), strict=True):
        text = re.sub(
            rf"(?i)\b(?:(\d\d?)(?:\.|er|º)?( )(?:de )?)?{local} (?:de )?(?=\d{{4}})",
            rf"\1\2{month} ",
            text,
        )
    for english, local in _BEFORE_A_FIGURE.items():
        text = re.sub(rf"(?i)\b(?:{local}) (?=\d)", f"{english} ", text)
    for english, local in _BEFORE_A_YEAR.items():
        text = re.sub(rf"(?i)\b(?:{local}) (?=[12]\d{{3}}\b)", f"{english} ", text)
    for english, local in _SCALES.items():
        text = re.sub(rf"(?<=\d)\s(?:{local})(?!\w)(?: de | d['’]| )?", f" {english} ", text)
    for english, local in _UNITS.items():
        text = re.sub(
            rf"(?<=\d|(?<=llio)n)\s(?:{local})(?!\w)", f" {english}".replace(" %", "%"), text
        )
    # Portuguese "no" is "in the", and German joins names that English parts.
    if language == "pt":
        return re.sub(r"\b([Nn])o\b", lambda no: "Em o" if no[1] == "N" else "em o", text)
    return re.sub(r"(?<=[a-zäöüß])-(?=[A-ZÄÖÜ])", " ", text) if language == "de" else text


def as_asserted(text: str, language: str) -> str:
    """Keep the sentences that the text asserts, with their figures rewritten in English.

    The rules for reported speech know only English, so any sentence that may be hearsay is cut.
    """
    texts = [span.of(text) for span in sentences(text)]
    kept = [
        sentence
        for sentence, following in pairwise([*texts, ""])
        if not (sentence.endswith("?") or HEARSAY.search(sentence))
        and not (len(following.split()) <= 6 and HEARSAY.search(following))
    ]
    return with_english_figures(" ".join(kept), language)


def _number(match: re.Match[str]) -> str:
    whole = re.sub(r"\D", ",", match[1])
    return f"{whole}.{match[2]}" if match[2] else whole
