"""Pydantic models for everything that crosses a boundary: topics, the gateway and files."""
