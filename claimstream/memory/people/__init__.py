"""Queries for users: accounts, disputes, and the editors' queue, reviews and watchlists.

May import the rest of `memory` and the layers below it.
"""
