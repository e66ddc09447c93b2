"""The table in docs/speed.md."""
