"""The optional parts, and how to get one that is missing."""

import importlib
import importlib.util
import os
import subprocess
import sys
from typing import Literal

from claimstream.errors import SetupError

Extra = Literal["speech", "torch", "training"]

INSTALLER = "CLAIMSTREAM_INSTALLER"
"""`./run` names itself in this variable, so that it can be asked to add what is needed."""

_MODULES: dict[Extra, str] = {
    "speech": "faster_whisper",
    "torch": "sentence_transformers",
    "training": "sklearn",
}


def require(extra: Extra) -> None:
    """Have `./run` install the extra if it is missing, or raise SetupError with the command."""
    installer = os.environ.get(INSTALLER)
    if installer and not is_installed(extra):
        subprocess.run(
            [sys.executable, installer, "install", extra], stdin=subprocess.DEVNULL, check=False
        )
        importlib.invalidate_caches()
    if not is_installed(extra):
        command = f"./run install {extra}" if installer else f"pip install 'claimstream[{extra}]'"
        raise SetupError(f"this needs the {extra} packages, which `{command}` adds")


def is_installed(extra: Extra) -> bool:
    return importlib.util.find_spec(_MODULES[extra]) is not None
