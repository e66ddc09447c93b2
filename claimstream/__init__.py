"""A self-hosted, streaming fact checker."""

import os

__version__ = "0.3.0"

DEFAULT_PORT = 8765

# Libraries read these when they are imported, and would otherwise call home.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
# LangGraph would send each claim and its evidence to LangSmith, if another project had set these.
os.environ.update(LANGSMITH_TRACING_V2="false", LANGCHAIN_TRACING_V2="false")
os.environ.update(LANGSMITH_TRACING="false", LANGCHAIN_TRACING="false")
