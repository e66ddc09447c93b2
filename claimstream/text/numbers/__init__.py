"""Reads numbers, units and amounts from text, and compares them.

`numerals` and `units` know how they are written. `quantities` (for plain text) and `amounts` (for a
parsed sentence) find the ranges, defined in `figures`, by which a claim is compared with its
evidence. `changes` sizes a rise or a fall, and `measures` finds single values for lookups. This
package may import the rest of `text`, and `errors`, `identity` and `limits`.
"""
