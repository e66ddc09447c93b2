"""Pairs of evidence and claim for fitting the head, from sets that need no retrieval."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from claimstream.schemas.documents import with_title
from claimstream.schemas.fields import Id
from claimstream.schemas.readings import Pair
from claimstream.text.grammar import Parse
from claimstream.text.parsed import Parsed
from claimstream.text.sentences import Span, sentences
from claimstream.text.words import content, coverage
from claimstream.training.data import DataSet, LabelledClaim

PAIRS_OF_A_SET = 400
TABLE_ROWS = 3
ROW_CHARACTERS = 150
CLAIMS_OF_A_PAGE = 3

STANCE_OF = {"supported": "supports", "refuted": "refutes", "insufficient": "neutral"}


class LabelledPair(NamedTuple):
    pair: Pair
    stance: str


class _Revision(LabelledClaim):
    evidence_text: str


class _TableClaim(LabelledClaim):
    table: Id


class _Page(BaseModel):
    id: Id
    title: str
    text: str


class _Place(BaseModel):
    start: int
    end: int


class _Fact(BaseModel):
    text: str
    spans: list[_Place]


class _PageWithFacts(_Page):
    claims: list[_Fact]


def read_pairs(data: Path, limit: int | None, parse: Parse) -> dict[str, list[LabelledPair]]:
    """Return a seeded sample of pairs from each known set in the data folder, by the set's name."""
    loaders: dict[str, Callable[[DataSet], Iterator[LabelledPair]]] = {
        "verification/vitaminc": _revisions,
        "tables/infotabs": _table_claims,
        "extraction/feverfact": lambda pages: _altered_facts(pages, parse),
    }
    found = {}
    for folder, read in loaders.items():
        if (data / folder).is_dir():
            pairs = list(read(DataSet(data / folder)))
            random.Random(0).shuffle(pairs)
            found[Path(folder).name] = pairs[: limit or PAIRS_OF_A_SET]
    return found


def _revisions(data: DataSet) -> Iterator[LabelledPair]:
    for row in data.read("pairs.train", _Revision):
        yield LabelledPair(Pair(row.evidence_text, row.claim), STANCE_OF[row.label])


def _table_claims(data: DataSet) -> Iterator[LabelledPair]:
    """Pair each claim with the rows of its table that share the most words with it."""
    tables = {table.id: table for table in data.read("corpus", _Page)}
    for row in data.read("train", _TableClaim):
        table = tables[row.table]
        wanted, lines = content(row.claim) - content(table.title), table.text.splitlines()
        best = sorted(lines, key=lambda line: -len(wanted & content(line)))[:TABLE_ROWS]
        text = ". ".join(line[:ROW_CHARACTERS] for line in lines if line in best)
        yield LabelledPair(Pair(with_title(table.title, text), row.claim), STANCE_OF[row.label])


def _altered_facts(data: DataSet, parse: Parse) -> Iterator[LabelledPair]:
    """Each true claim gives three pairs: as it is, with an error planted, and with a sentence of
    the same page on another occasion, from which that error is taken."""
    for page in data.read("train", _PageWithFacts):
        texts = [span.of(page.text) for span in sentences(page.text)]
        for fact in page.claims[:CLAIMS_OF_A_PAGE]:
            source = with_title(page.title, page.text[fact.spans[0].start : fact.spans[0].end])
            swaps = list(_swaps(fact.text, source, page.title, texts, parse))
            if swaps and coverage(fact.text, source) >= 0.7:
                altered, other = max(swaps, key=lambda swap: coverage(fact.text, swap[1]))
                yield LabelledPair(Pair(source, fact.text), "supports")
                yield LabelledPair(Pair(source, altered), "refutes")
                yield LabelledPair(Pair(with_title(page.title, other), fact.text), "neutral")


def _swaps(
    claim: str, source: str, title: str, texts: list[str], parse: Parse
) -> Iterator[tuple[str, str]]:
    """Yield the claim with one detail replaced by another sentence's, and that sentence."""
    for span, kind in _details(claim, parse):
        words = content(span.of(claim))
        if span.of(claim) not in source or words & content(title):
            continue
        for text in (text for text in texts if not words & content(text)):
            for other, other_kind in _details(text, parse):
                if other_kind == kind and not content(other.of(text)) & content(source):
                    yield claim[: span.start] + other.of(text) + claim[span.end :], text


def _details(text: str, parse: Parse) -> list[tuple[Span, str]]:
    parsed = Parsed(text, parse)
    figures = [(Span(figure.start, figure.end), figure.kind) for figure in parsed.figures]
    return figures + [(name.span, name.sort) for name in parsed.names]
