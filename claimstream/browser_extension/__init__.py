"""The browser extension, ready built, so that its users need no Node. `./run build` remakes it."""

import shutil
from pathlib import Path
from typing import Literal

from claimstream.errors import writing

FOLDER = Path(__file__).parent

Browser = Literal["chrome", "firefox"]


def archive(browser: Browser) -> Path:
    return FOLDER / f"{browser}.zip"


def write(folder: Path) -> tuple[Path, Path]:
    """Return the folder that Chrome loads, and the file that Firefox does."""
    chrome, firefox = folder / "chrome", folder / "firefox.zip"
    with writing(folder):
        chrome.mkdir(parents=True, exist_ok=True)
        shutil.unpack_archive(archive("chrome"), chrome)
        shutil.copyfile(archive("firefox"), firefox)
    return chrome, firefox
