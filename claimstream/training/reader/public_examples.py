"""Makes examples from public sets that people labelled. Few of them say which words decide."""

import random
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from pydantic import BaseModel

from claimstream.schemas.documents import with_title
from claimstream.schemas.fields import Id
from claimstream.schemas.verdicts import Stance
from claimstream.text.sentences import Span, sentences
from claimstream.text.words import WORD, content
from claimstream.training.data import DataSet, LabelledClaim
from claimstream.training.reader.example import Example

SOURCE_CHARACTERS = 1400
ROW_CHARACTERS = 150

_STANCES: dict[str, Stance] = {
    "supported": "supports",
    "refuted": "refutes",
    "insufficient": "neutral",
}


class _Page(BaseModel):
    id: Id
    title: str
    text: str


class _Claim(LabelledClaim):
    evidence_text: str = ""
    table: Id = ""
    quotes: tuple[str, ...] = ()


class _Summary(BaseModel):
    source: str
    text: str
    corrected: str | None = None
    by: str | None = None
    misstates: bool = False
    invents: bool = False


def public_examples(data: Path, *, held_out: bool = False) -> Iterator[Example]:
    """Yield a seeded sample of each set that the data folder has, or else of what that left."""
    sets: dict[str, tuple[Callable[[DataSet], Iterator[Example]], int, int]] = {
        "verification/vitaminc": (_revisions, 1500, 300),
        "verification/fool_me_twice": (_tricks, 450, 0),
        "verification/wice": (_citations, 160, 0),
        "tables/infotabs": (_table_claims, 600, 150),
        "drafts/defacto": (_summaries, 500, 0),
    }
    for folder, (read, most, most_held_out) in sets.items():
        found = list(read(DataSet(data / folder))) if (data / folder).is_dir() else []
        sample = random.Random(0).sample(found, min(most, len(found)))
        seen = {example.sentence for example in sample}
        unseen = [example for example in found if example.sentence not in seen]
        yield from unseen[:most_held_out] if held_out else sample


def _example(source: str, claim: _Claim) -> Example:
    stance = _STANCES[claim.label]
    return Example(source, claim.claim, stance, [] if stance == "supports" else None)


def _revisions(data: DataSet) -> Iterator[Example]:
    return (_example(row.evidence_text, row) for row in data.read("pairs.train", _Claim))


def _tricks(data: DataSet) -> Iterator[Example]:
    pages = {page.id: page for page in data.read("corpus", _Page)}
    for row in data.read("train", _Claim):
        text = " ".join(pages[cited].text for cited in row.evidence)
        yield _example(with_title(pages[row.evidence[0]].title, text), row)


def _citations(data: DataSet) -> Iterator[Example]:
    for row in data.read("train", _Claim):
        if 0 < len(source := " ".join(row.quotes)) < SOURCE_CHARACTERS:
            yield _example(source, row)


def _table_claims(data: DataSet) -> Iterator[Example]:
    """Pair each claim with the rows of its table that share the most words with it."""
    tables = {table.id: table for table in data.read("corpus", _Page)}
    for row in data.read("train", _Claim):
        table = tables[row.table]
        rows = [line[:ROW_CHARACTERS] for line in table.text.splitlines()]
        wanted = content(row.claim) - content(table.title)
        yield _example(with_title(table.title, ". ".join(_nearest(rows, wanted, 3))), row)


def _summaries(data: DataSet) -> Iterator[Example]:
    """The words that an annotator changed to mend a summary are the words at fault."""
    for row in data.read("train", _Summary):
        if not (row.corrected and row.by) or row.misstates == row.invents:
            continue
        others = [span.of(row.source) for span in sentences(row.source)]
        others = [text for text in others if text not in row.by and row.by not in text]
        source = " ".join([*_nearest(others, content(row.corrected), 3), row.by])
        edits = _edits(row.text, row.corrected)
        if row.invents:
            yield Example(source, row.text, "neutral")
        elif len(edits) == 1:
            yield Example(source, row.text, "refutes", fault=edits[0])
            yield Example(source, row.corrected)


def _nearest(texts: Sequence[str], wanted: set[str], most: int) -> list[str]:
    best = sorted(texts, key=lambda text: -len(wanted & content(text)))[:most]
    return [text for text in texts if text in best]


def _edits(text: str, corrected: str) -> list[Span]:
    words = list(WORD.finditer(text))
    steps = SequenceMatcher(None, [word[0] for word in words], WORD.findall(corrected))
    return [
        Span(words[first].start(), words[end - 1].end())
        for kind, first, end, _, _ in steps.get_opcodes()
        if kind != "equal" and end > first
    ]
