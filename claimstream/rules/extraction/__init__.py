"""Finds the claims in an article, a message or a transcript, and marks manipulative wording.

These rules do no I/O. They may import other rules, `schemas`, `text`, `errors`, `identity` and
`limits`.
"""
