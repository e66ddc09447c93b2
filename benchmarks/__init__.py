"""Measurements that are too slow, or too dependent on the machine, to be tests.

Run each from the repository's root: `.venv/bin/python -m benchmarks.NAME`. `benchmarks.results`
runs those behind the tables of docs/reference/results.md, and writes their figures there.
"""
