"""A self-hosted, streaming fact checker."""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from claimstream.client import Client
    from claimstream.local import check_text

__all__ = ["DEFAULT_PORT", "Client", "__version__", "check_text"]

__version__ = "0.3.0"

DEFAULT_PORT = 8765

# Libraries read these when they are imported, and would otherwise call home.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
# LangGraph would send each claim and its evidence to LangSmith, if another project had set these.
os.environ.update(LANGSMITH_TRACING_V2="false", LANGCHAIN_TRACING_V2="false")
os.environ.update(LANGSMITH_TRACING="false", LANGCHAIN_TRACING="false")

_MODULES = {"Client": "client", "check_text": "local"}


def __getattr__(name: str) -> Any:
    """Import these on first use, so that `claimstream --help` stays quick."""
    if name not in _MODULES:
        raise AttributeError(f"module 'claimstream' has no attribute {name!r}")
    return getattr(importlib.import_module(f"claimstream.{_MODULES[name]}"), name)
