"""The guarded HTTP client.

`fetcher` limits each request's time and size, and `transport` keeps it from private addresses.
This package may import `settings` and the layers below it, but not `memory` or `models`.
"""
