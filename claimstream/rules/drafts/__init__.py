"""Checking a draft against the sources that it was written from.

`search` chooses what to read of the sources, `quoting` compares quotations, `verdicts` says what
the readings come to, and `report` sums them up.
"""
