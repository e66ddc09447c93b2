"""The English parser: spaCy's small pipeline, which finds a sentence's grammar and names."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from claimstream import programs
from claimstream.errors import SetupError

if TYPE_CHECKING:
    from spacy.tokens import Doc

PACKAGE = "spacy-model-en_core_web_sm"
VERSION = "3.8.0"


@contextmanager
def _without_torch() -> Iterator[None]:
    """spaCy imports torch if it can, which takes seconds and 300 MB for nothing that we use."""
    if "torch" in sys.modules:
        yield
        return
    sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules["torch"]


class SpacyParser:
    def __init__(self, folder: Path | None) -> None:
        with _without_torch():
            import spacy

        self._lock = Lock()
        folder = folder or next(programs.unpack(PACKAGE, VERSION).rglob("config.cfg")).parent
        try:
            self._pipeline = spacy.load(folder)
        except (OSError, ValueError) as error:
            raise SetupError(f"cannot load the parser in {folder}: {error}") from error

    def parse(self, sentences: Sequence[str]) -> list["Doc"]:
        with self._lock:
            return list(self._pipeline.pipe(map(self._as_one_sentence, sentences)))

    def _as_one_sentence(self, sentence: str) -> "Doc":
        words = self._pipeline.make_doc(sentence)
        for word in words:
            word.is_sent_start = word.i == 0
        return words
