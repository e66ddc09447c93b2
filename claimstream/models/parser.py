"""The English parser: spaCy's small pipeline, which finds a sentence's grammar and names."""

import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from threading import Lock
from types import ModuleType
from typing import TYPE_CHECKING

from cachetools import LRUCache

from claimstream.downloads import conda_forge
from claimstream.errors import SetupError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

PACKAGE = "spacy-model-en_core_web_sm"
VERSION = "3.8.0"
REMEMBERED = 1024
"""Parses of the latest sentences, since several stages and many claims read the same ones."""


def import_spacy() -> ModuleType:
    """spaCy imports torch if it can, which takes seconds and 300 MB for nothing that we use."""
    if "torch" in sys.modules:
        return import_module("spacy")
    sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        return import_module("spacy")
    finally:
        del sys.modules["torch"]


class SpacyParser:
    def __init__(self, folder: Path | None) -> None:
        spacy = import_spacy()
        self._lock = Lock()
        self._parsed: LRUCache[str, Doc] = LRUCache(REMEMBERED)
        folder = folder or next(conda_forge.unpack(PACKAGE, VERSION).rglob("config.cfg")).parent
        try:
            self._pipeline: Language = spacy.load(folder)
        except (OSError, ValueError) as error:
            raise SetupError(f"cannot load the parser in {folder}: {error}") from error

    def parse(self, sentences: Sequence[str]) -> list["Doc"]:
        with self._lock:
            found = {text: self._parsed[text] for text in sentences if text in self._parsed}
            new = [text for text in dict.fromkeys(sentences) if text not in found]
            parsed = self._pipeline.pipe(map(self._as_one_sentence, new))
            for text, sentence in zip(new, parsed, strict=True):
                # The tokens' vectors are most of a parse's size, and nothing reads them.
                sentence.tensor = sentence.tensor[:0].copy()
                found[text] = self._parsed[text] = sentence
            return [found[text] for text in sentences]

    def _as_one_sentence(self, sentence: str) -> "Doc":
        words = self._pipeline.make_doc(sentence)
        for word in words:
            word.is_sent_start = word.i == 0
        return words
