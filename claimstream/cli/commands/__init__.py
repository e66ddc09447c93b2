"""Declares groups of commands, for `main`."""
