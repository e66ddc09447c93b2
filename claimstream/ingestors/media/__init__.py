"""Parses each kind of file that is not plain text: PDF, Word, captions, speech and pictures.

`kinds` detects a file's kind, `reading` runs its parser in an isolated worker, and `following`
handles live sources. This package may import the rest of `ingestors` and the layers below it.
Import a parser with heavy libraries only inside a worker.
"""
