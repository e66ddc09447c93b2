"""Recognises text that the English models cannot read."""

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
_LEAST_CHANCE_OF_ENGLISH = 0.006


def unreadable(text: str) -> str | None:
    """Why the text cannot be checked, or None if it may be English."""
    ranking = _detector().rank(text[:2000])
    if dict(ranking)["en"] >= _LEAST_CHANCE_OF_ENGLISH:
        return None
    return f"the text seems to be in {_NAMES[ranking[0][0]]}, and the models read only English"


@cache
def _detector() -> LanguageIdentifier:
    detector = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    detector.set_languages(["en", *_NAMES])
    return detector
