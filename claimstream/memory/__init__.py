"""PostgreSQL: the schema, every query, and the embedded server.

Functions that take a connection leave the transaction to their caller.
"""
