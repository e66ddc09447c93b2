"""Pydantic models for everything that crosses a boundary: topics, the gateway and files.

Its import paths are a public interface. It does no I/O, and may import only `errors`, `identity`
and `limits`.
"""
