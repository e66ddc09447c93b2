"""Writes the tables of docs/reference/results.md from what the benchmarks print.

`definitions` says what each table holds, `page` parses and renders, and `__main__` does the I/O.
"""
