"""Checks drafts. `reading` needs only the models, and `sources` the network."""
