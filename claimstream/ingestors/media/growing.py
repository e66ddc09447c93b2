"""Reads a file that is still being written."""

import io
import time
from pathlib import Path
from typing import Any

POLL_SECONDS = 0.1


class GrowingFile(io.RawIOBase):
    """A file whose reads wait for more data, until nothing is written for `idle_seconds`."""

    def __init__(self, path: Path, idle_seconds: float) -> None:
        self._path, self._idle_seconds = path, idle_seconds
        self._file = path.open("rb", buffering=0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            # Test for idleness before reading, so that nothing written in between is missed.
            has_ended = is_idle(self._path, self._idle_seconds)
            if (count := self._file.readinto(buffer)) or has_ended:
                return count or 0
            time.sleep(POLL_SECONDS)

    def close(self) -> None:
        self._file.close()
        super().close()


def is_idle(path: Path, seconds: float) -> bool:
    """Return whether the file has gone unwritten for `seconds`. A pipe or removed file is idle."""
    return not path.is_file() or time.time() - path.stat().st_mtime > seconds
