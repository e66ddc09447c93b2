"""Programs and data that are not on PyPI, fetched on first use into a cache that homes share.

`conda_forge` and `kafka` fetch them, and `storage` keeps them. It may import only `errors`.
"""
