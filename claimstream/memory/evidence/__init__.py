"""Queries on the evidence: documents, passages, search, feeds, sources, stories and statistics.

May import the rest of `memory` and the layers below it. It calls `checking` to queue the claims and
comparisons that a change to the evidence affects.
"""
