"""Finds Tesseract, which reads the words in pictures, and installs it when first needed."""

import shutil
from typing import NamedTuple

from claimstream.downloads import conda_forge, storage
from claimstream.errors import SetupError
from claimstream.settings import Settings

_NAME = "tesseract-5"
_LANGUAGES = {"en": "eng", "de": "deu", "fr": "fra", "pt": "por"}


class Tesseract(NamedTuple):
    program: str
    languages: str


def find(settings: Settings) -> Tesseract | None:
    """The Tesseract that claimstream installed, if it did, and otherwise the system's."""
    ours = storage.cache_folder() / _NAME / "bin/tesseract"
    program = str(ours) if storage.is_installed(_NAME) else shutil.which("tesseract")
    languages = "+".join(_LANGUAGES[code] for code in settings.languages)
    return Tesseract(program, languages) if program else None


def install(settings: Settings) -> Tesseract:
    """Install Tesseract if there is none, blocking. Raises SetupError with the command to type."""
    try:
        if not find(settings):
            conda_forge.install(_NAME, "tesseract=5")
    except SetupError as error:
        raise SetupError(
            "this needs Tesseract, which `apt install tesseract-ocr` or `brew install tesseract` "
            f"adds ({error})"
        ) from error
    found = find(settings)
    assert found is not None
    return found
