"""Programs and data that are not on PyPI, installed from conda-forge on first use."""

import asyncio
import fcntl
import logging
import os
import shutil
import sys
import zlib
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from claimstream.errors import SetupError, first_line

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


def install(name: str, *packages: str) -> Path:
    """Return a prefix that holds the packages. Blocks, so call it off the event loop."""
    with installing(name) as prefix:
        if prefix:
            _run(name, _install(prefix, packages))
    return cache_folder() / name


def unpack(package: str, version: str) -> Path:
    """Return a folder with one package's files, and none of what it depends on. Blocks."""
    name = f"{package}-{version}"
    with installing(name, verified=True) as prefix:
        if prefix:
            _run(name, _unpack(prefix, f"{package}=={version}"))
    return cache_folder() / name


def _run(name: str, download: Coroutine[None, None, None]) -> None:
    try:
        asyncio.run(download)
    except Exception as error:  # rattler's errors share no base class
        raise SetupError(f"cannot install {name} from conda-forge: {first_line(error)}") from error


async def _unpack(prefix: Path, package: str) -> None:
    import rattler
    from rattler.package_streaming import download_and_extract

    gateway = rattler.Gateway(cache_dir=prefix.with_name("downloads") / "index")
    (records,) = await gateway.query(["conda-forge"], ["noarch"], [package], recursive=False)
    await download_and_extract(rattler.Client(), records[0].url, prefix, records[0].sha256)


async def _install(prefix: Path, packages: tuple[str, ...]) -> None:
    import rattler

    downloads = prefix.with_name("downloads")
    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads, show_progress=sys.stderr.isatty())
