"""Live evidence: a client for each search provider, and the limits that they all share.

A provider subclasses `provider.Provider` and is listed in `catalogue`. `web` sends its requests,
and `collecting` turns its hits into documents. This package may import `ingestors`, `memory`,
`models`, `net` and the layers below them, but not `sinks` or `llm`.
"""
