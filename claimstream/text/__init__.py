"""Pure functions that take English text apart: sentences, clauses, names, figures and speech.

`prose` reads a whole article, and `parsed` a claim or a passage. The caller passes in the parser
(`grammar.Parse`), so nothing here loads it or does I/O. Of the rest of claimstream, this package
may import only `errors`, `identity` and `limits`.
"""
