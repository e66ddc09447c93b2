"""`extension`: writes the browser extension, and says how to load it."""

from pathlib import Path

from claimstream import browser_extension


def write(folder: Path) -> None:
    chrome, firefox = browser_extension.write(folder.resolve())
    print("Chrome: at chrome://extensions, turn on Developer mode, click Load unpacked, and choose")
    print(f"  {chrome}")
    print("Firefox: at about:debugging, click This Firefox and Load Temporary Add-on, and choose")
    print(f"  {firefox}")
