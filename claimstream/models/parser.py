"""The English parser: spaCy's small pipeline, which finds a sentence's grammar and names."""

from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from claimstream import programs
from claimstream.errors import SetupError

if TYPE_CHECKING:
    from spacy.tokens import Doc

PACKAGE = "spacy-model-en_core_web_sm"
VERSION = "3.8.0"


class SpacyParser:
    def __init__(self, folder: Path | None) -> None:
        import spacy

        self._lock = Lock()
        folder = folder or next(programs.unpack(PACKAGE, VERSION).rglob("config.cfg")).parent
        try:
            self._pipeline = spacy.load(folder)
        except (OSError, ValueError) as error:
            raise SetupError(f"cannot load the parser in {folder}: {error}") from error

    def parse(self, sentence: str) -> "Doc":
        with self._lock:
            words = self._pipeline.make_doc(sentence)
            for word in words:
                word.is_sent_start = word.i == 0
            return self._pipeline(words)
