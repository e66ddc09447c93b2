"""The local models: embedder, reranker, NLI models, parser, Whisper and the fitted linear ones.

Stages call them through `service.Models`. This package may import `rules`, `schemas`, `text` and
the top-level helpers, but not `memory` or `net`.
"""
