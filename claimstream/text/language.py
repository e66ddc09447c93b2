"""Tells a text's language, and rewrites German, French and Portuguese figures in English.

The other words stay as they are, for the multilingual model to read.
"""

import re
from collections.abc import Collection
from functools import cache
from itertools import pairwise

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from claimstream.text.names import MONTHS
from claimstream.text.sentences import sentences

# Limited to widely published languages: given all of its own, the detector takes short English
# claims for Latin or Nigerian Pidgin.
_NAMES = {
    "ar": "Arabic", "bn": "Bengali", "cs": "Czech", "da": "Danish", "de": "German", "el": "Greek",
    "es": "Spanish", "fa": "Persian", "fi": "Finnish", "fr": "French", "he": "Hebrew",
    "hi": "Hindi", "hu": "Hungarian", "id": "Indonesian", "it": "Italian", "ja": "Japanese",
    "ko": "Korean", "nl": "Dutch", "pl": "Polish", "pt": "Portuguese", "ro": "Romanian",
    "ru": "Russian", "sk": "Slovak", "sv": "Swedish", "ta": "Tamil", "th": "Thai",
    "tr": "Turkish", "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese", "zh": "Chinese",
}  # fmt: skip
# Foreign names drag a short English claim's chance down, so only a tiny one rules it out.
_LEAST_CHANCE = 0.006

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


def language_of(text: str, readable: Collection[str]) -> str:
    """Return the code of the text's language, preferring a readable one if it is plausible."""
    ranking = detector().rank(text[:2000])
    likeliest, chance = next(pair for pair in ranking if pair[0] in readable)
    if chance < _LEAST_CHANCE:
        return str(ranking[0][0])
    return str(likeliest)


def foreign_language(text: str, readable: Collection[str]) -> str | None:
    """Return the language's code if it is readable and not English, and otherwise None."""
    language = language_of(text, readable) if len(readable) > 1 else "en"
    return language if language != "en" and language in readable else None


def unreadable(text: str, readable: Collection[str] = ("en",)) -> str | None:
    """Return why the text's language cannot be checked, or None if it can."""
    language = language_of(text, readable)
    if language in readable:
        return None
    known = ", ".join(_NAMES.get(code, "English") for code in readable)
    return f"the text seems to be in {_NAMES[language]}, and the models read only {known}"


@cache
def detector() -> LanguageIdentifier:
    detector = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    detector.set_languages(["en", *_NAMES])
    return detector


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
