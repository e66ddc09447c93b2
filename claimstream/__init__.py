"""A self-hosted, streaming fact checker."""

__version__ = "0.3.0"

DEFAULT_PORT = 8765
