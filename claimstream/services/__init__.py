"""Use cases that the entry points share."""
