"""The folder of downloads, where each is installed once, by one process, and whole."""

import fcntl
import logging
import os
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from claimstream.errors import SetupError

log = logging.getLogger(__name__)

_FINISHED = ".installed"


def cache_folder() -> Path:
    # Root runs PostgreSQL as another user, who cannot see into root's home.
    if os.geteuid() == 0:
        return Path("/var/cache/claimstream" if sys.platform == "linux" else "/var/db/claimstream")
    return user_cache_path("claimstream")


@contextmanager
def file_lock(path: Path) -> Iterator[None]:
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


@contextmanager
def installing(
    name: str, doing: str | None = None, *, verified: bool = False
) -> Iterator[Path | None]:
    """Yield an empty place to install into, or None if the install was finished earlier.

    A `verified` one is read through each time, and installed again if it is not as it was left.
    """
    prefix = cache_folder() / name
    finished = prefix / _FINISHED

    def is_whole() -> bool:
        return finished.exists() and (not verified or finished.read_bytes() == _checksum(prefix))

    if is_whole():
        yield None
        return
    umask = os.umask(0o022)
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with file_lock(prefix.with_name(f"{name}.lock")):
            if is_whole():
                yield None
                return
            why = "the stored copy fails its checksum" if finished.exists() else "first use only"
            log.info("%s (%s)", doing or f"Downloading {name}", why)
            shutil.rmtree(prefix, ignore_errors=True)
            yield prefix
            finished.write_bytes(_checksum(prefix) if verified else b"")
    except OSError as error:
        raise SetupError(f"cannot install {name} in {prefix}: {error.strerror}") from error
    finally:
        os.umask(umask)


def _checksum(prefix: Path) -> bytes:
    """Against damage and not against forgery, so that it can be fast."""
    total = 0
    for path in sorted(prefix.rglob("[!.]*")):
        if path.is_file():
            with path.open("rb") as file:
                while block := file.read(2**18):
                    total = zlib.crc32(block, total)
    return str(total).encode()


def is_installed(name: str) -> bool:
    return (cache_folder() / name / _FINISHED).exists()
