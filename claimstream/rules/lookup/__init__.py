"""Reads the value of an entity's attribute from sources, and scores how well they agree.

These rules do no I/O. They may import other rules, `schemas`, `text`, `errors`, `identity` and
`limits`.
"""
