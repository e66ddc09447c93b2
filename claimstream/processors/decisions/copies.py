"""Recognises a document as an article, or a copy of it, so that nothing vouches for itself."""

import re
from collections.abc import Iterable, Mapping

from claimstream.identity import page_key
from claimstream.schemas.checks import Article
from claimstream.schemas.documents import Passage

SHINGLE_WORDS = 4
LONG_EXCERPT = 40
"""Shared shingles beyond which an excerpt is a copy, and not a fact that two texts both state."""

Shingles = frozenset[tuple[str, ...]]


def own_documents(
    passages: Iterable[Passage], texts: Mapping[str, str], articles: Iterable[Article]
) -> set[str]:
    """The ids of the passages' documents that are one of the articles or a copy of one."""
    originals = [(page_key(article.url), _shingles(article.text or "")) for article in articles]
    own = set()
    for document_id, url in {(passage.document_id, passage.url) for passage in passages}:
        page, shingles = page_key(url), _shingles(texts.get(document_id, ""))
        if any((page and page == key) or _is_copy(shingles, other) for key, other in originals):
            own.add(document_id)
    return own


def _is_copy(one: Shingles, other: Shingles) -> bool:
    shared = len(one & other)
    shorter, longer = sorted((len(one), len(other)))
    return shared > longer / 2 or (shared >= LONG_EXCERPT and shared > shorter / 2)


def _shingles(text: str) -> Shingles:
    words = re.findall(r"\w+", text.casefold())
    starts = range(max(1, len(words) - SHINGLE_WORDS + 1))
    return frozenset(tuple(words[start : start + SHINGLE_WORDS]) for start in starts)
