"""Reads a sentence against a source, word by word. Claims, articles and fact-checks all use it.

A `source` finds its sentences, and a `question` has `wording` write both sides out for the
reader model. `audit` checks figures, dates and names in code. `read` joins that with the model's
marks into a `Reading`, and `weigh` sums up several. None of them does I/O.
"""
