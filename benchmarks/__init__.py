"""Measurements that are too slow, or too dependent on the machine, to be tests.

Run each from the repository's root: `.venv/bin/python -m benchmarks.NAME`.
"""
