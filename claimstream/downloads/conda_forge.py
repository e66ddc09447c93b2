"""Installs programs and data from conda-forge."""

import asyncio
import sys
from collections.abc import Coroutine
from pathlib import Path

from claimstream.downloads import storage
from claimstream.errors import SetupError, first_line


def install(name: str, *packages: str) -> Path:
    """Return a prefix that holds the packages. Blocks, so call it off the event loop."""
    with storage.installing(name) as prefix:
        if prefix:
            _run(name, _install(prefix, packages))
    return storage.cache_folder() / name


def unpack(package: str, version: str) -> Path:
    """Return a folder with one package's files, and none of what it depends on. Blocks."""
    name = f"{package}-{version}"
    with storage.installing(name, verified=True) as prefix:
        if prefix:
            _run(name, _unpack(prefix, f"{package}=={version}"))
    return storage.cache_folder() / name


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
