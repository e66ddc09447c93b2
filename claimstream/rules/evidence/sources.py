"""Tells which passages are independent of each other, and of the article that made a claim."""

import re
from collections.abc import Iterable, Mapping, Sequence

from claimstream.identity import page_key, publisher_of
from claimstream.schemas.checks import Article
from claimstream.schemas.documents import Passage
from claimstream.text.grammar import negatives
from claimstream.text.names import capitalised
from claimstream.text.words import WORD, content, dateline_end

SHINGLE_WORDS = 4
LONG_EXCERPT = 40
"""Shared shingles beyond which an excerpt is a copy, and not a fact that two texts both state."""

Shingles = frozenset[tuple[str, ...]]

_WIRE_CREDIT = re.compile(r"\((Reuters|AP|AFP|PA|UPI|PTI|ANI|AAP|Xinhua|Bloomberg|dpa)\)")


def own_documents(
    passages: Iterable[Passage], texts: Mapping[str, str], articles: Iterable[Article]
) -> set[str]:
    """The ids of the passages' documents that are one of the articles or a copy of one."""
    # A source that states a claim in the same words is no copy of the page that it came from.
    originals = [
        (page_key(article.url), _shingles("" if article.as_claim else article.text or ""))
        for article in articles
    ]
    own = set()
    for document_id, url in {(passage.document_id, passage.url) for passage in passages}:
        page, shingles = page_key(url), _shingles(texts.get(document_id, ""))
        if any((page and page == key) or _is_copy(shingles, other) for key, other in originals):
            own.add(document_id)
    return own


def copies(passages: Sequence[Passage]) -> dict[int, int]:
    """Map the id of each passage that mostly repeats an earlier one to that earlier one's id."""
    originals: dict[int, Shingles] = {}
    repeats = {}
    for passage in passages:
        shingles = _shingles(passage.text)
        for passage_id, other in originals.items():
            if len(shingles & other) > 0.7 * len(shingles):
                repeats[passage.passage_id] = passage_id
                break
        else:
            originals[passage.passage_id] = shingles
    return repeats


def redundant(passages: Sequence[Passage], repeats: Mapping[int, int]) -> set[int]:
    """Return the ids of the copies that add nothing, and so are not worth reading.

    A copy with even one word of its own is read, since it may say the opposite.
    """
    by_id = {passage.passage_id: passage for passage in passages}
    return {copy for copy, first in repeats.items() if not _adds_to(by_id[first], by_id[copy])}


def _adds_to(first: Passage, copy: Passage) -> bool:
    text = copy.text[dateline_end(copy.text) :]
    # "It opened in 1974" is about whatever the title names.
    if not capitalised(text) and copy.title != first.title:
        return True
    return bool(content(text) - content(first.text)) or negatives(text) != negatives(first.text)


def groups(passages: Sequence[Passage], repeats: Mapping[int, int]) -> dict[int, str]:
    """Name each passage's independent source, by passage id.

    Passages share a name if they share a publisher, a wire credit or copied text.
    """
    publishers = {
        passage.passage_id: publisher_of(passage.source) or f"document {passage.document_id}"
        for passage in passages
    }
    texts = {passage.passage_id: passage.text for passage in passages}
    links = [
        (publishers[copy], publishers[first])
        for copy, first in repeats.items()
        if _gist(texts[copy]) == _gist(texts[first])
    ]
    links += [
        (publishers[passage.passage_id], credit)
        for passage in passages
        if (credit := wire_credit(passage.text))
    ]
    merged: dict[str, str] = {}

    def root(name: str) -> str:
        return root(merged[name]) if name in merged else name

    for publisher, other in links:
        if root(publisher) != root(other):
            merged[root(publisher)] = root(other)
    return {passage_id: root(name) for passage_id, name in publishers.items()}


def wire_credit(text: str) -> str | None:
    credit = _WIRE_CREDIT.search(text)
    return credit[1].lower() if credit else None


def is_copy(text: str, other: str) -> bool:
    return _is_copy(_shingles(text), _shingles(other))


def _gist(text: str) -> tuple[list[str], bool]:
    """Return the text's figures and whether it is negated.

    A copy that differs in either counts as an independent source.
    """
    return [word for word in WORD.findall(text) if word[0].isdigit()], bool(negatives(text))


def _is_copy(first: Shingles, other: Shingles) -> bool:
    shared = len(first & other)
    shorter, longer = sorted((len(first), len(other)))
    return shared > longer / 2 or (shared >= LONG_EXCERPT and shared > shorter / 2)


def _shingles(text: str) -> Shingles:
    words = re.findall(r"\w+", text.casefold())
    starts = range(max(1, len(words) - SHINGLE_WORDS + 1))
    return frozenset(tuple(words[start : start + SHINGLE_WORDS]) for start in starts)
