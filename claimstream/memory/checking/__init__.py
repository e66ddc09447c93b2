"""Queries on checks: their claims and verdicts, sightings, revisits, comparisons and broadcasts.

A check is one request to verify a claim or an article. A sighting links a check to a claim that it
contains. A revisit checks a claim again after the evidence has changed. Start at `submissions`.

May import the rest of `memory` and the layers below it.
"""
