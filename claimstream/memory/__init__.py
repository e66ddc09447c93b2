"""Everything that is kept in PostgreSQL: the schema, every query, and the embedded server.

`postgres` connects to the database, and `migrations` holds its schema. The queries are grouped by
subject in `evidence`, `checking`, `work` and `people`, which may import each other.

A function that takes a connection leaves the transaction to its caller. A "mark" is a version
number of the evidence: it rises with every change, so it tells which passages a claim has seen.

May import `settings`, `telemetry`, `downloads`, `rules`, `schemas`, `text` and the other modules of
their layers or below. It never imports `models` or `net`: callers pass in vectors and documents.
"""
