"""Queries that keep work moving: the outbox, events, webhooks, dead letters and the backlog.

It also holds the workers' heartbeats and counters, the rate limits and back-offs, and the
deletion of old data.

May import the rest of `memory` and the layers below it.
"""
