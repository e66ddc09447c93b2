"""Tells a text's language, and whether the models can read it."""

from collections.abc import Collection
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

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
