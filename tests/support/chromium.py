"""Real Chromium, which can reach nothing but this machine."""

import os
import shutil

import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# A name under .test is served here, yet is no site that the extension has access to.
NOWHERE_ELSE = "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# Without a GPU, Chromium would emulate one, which costs far more than drawing in software.
NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]
ARGUMENTS = [*QUIET, *NO_GPU, NOWHERE_ELSE, "--no-proxy-server"]


def browser_path(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if not path and not os.environ.get("CI"):
        pytest.skip(f"{names[0]} is not installed")
    assert path, f"{names[0]} is not installed"
    return path


def chromium_path():
    return browser_path("chromium", "chromium-browser", "google-chrome")
