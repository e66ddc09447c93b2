"""Pydantic models for everything that crosses a boundary: topics, the gateway and files.

Only the types that the manual shows are a public interface. Nothing here does I/O.
"""
