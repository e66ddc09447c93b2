"""A self-hosted, streaming fact checker."""

__version__ = "0.2.0"

DEFAULT_PORT = 8765
