"""Throughput, latency and search at size. docs/reference/results.md has the figures."""
