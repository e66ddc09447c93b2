"""Settles a claim from statistical tables: reads its question, picks the series, does the sum."""
