"""Reads a sentence against a source, word by word. Claims, articles and fact-checks all use it.

`search` finds the source's sentences, and a `question` has `wording` write both sides out for the
reader model. `audit` checks figures, dates and names in code, and amends the model's `marks`.
`read` turns them into a `Reading`, and `weigh` sums up several. None of them does I/O.
"""
