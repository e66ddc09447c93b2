"""Checks drafts. `reading` needs the models, `sources` the network, and `stage` the database."""
