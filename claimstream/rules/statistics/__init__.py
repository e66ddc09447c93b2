"""Settles a claim from statistical tables.

`question` reads what the claim asserts, `matching` decides whether a table measures that,
`over_time` and `across_places` do the arithmetic, and `answer` turns the result into evidence.

It does no I/O, and may import only `rules`, `schemas`, `text`, `errors`, `identity` and `limits`.
"""
