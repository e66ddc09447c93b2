"""Reads a statistical table, in the shapes in which offices publish them, into series."""
