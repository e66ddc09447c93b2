"""Reads the outside world: feeds, web pages, documents, recordings and tables.

`sources` reads any file or URL, `parsing` chooses the parser for its text: one of `pages`,
`feeds` or `rows`. `media` handles other kinds of file, and `statistics` official tables.
"""

import warnings

# Importing trafilatura warns that a proxy library is missing, although it never fetches for us.
warnings.filterwarnings("ignore", "SOCKS support")
