"""Checking a draft against the sources that it was written from.

`given` indexes the sources, `search` chooses what to read of them, `links` finds a draft's links,
and `verdicts` says what the readings come to.
"""
