"""Decides what a published fact-check's rating means, and how it bears on a claim.

These rules do no I/O. They may import other rules, `schemas`, `text`, `errors`, `identity` and
`limits`.
"""
