"""Reads the outside world: feeds, pages and files."""
