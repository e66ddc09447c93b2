"""Reads numbers, units and amounts from text, and compares them.

`figures` and `units` know how they are written. `quantities` finds them in plain text, `amounts` in
a parsed sentence, and `measures` finds single values for lookups.
"""
