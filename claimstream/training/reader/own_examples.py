"""Makes the reader's examples from the model-labelled news, and from the model-written pairs.

They need no labels. One article is full of other occasions, other speakers and other sums, told
of the same people, which is just what a reader mistakes for a slip.

The articles are their publishers', so `news-labels.jsonl` holds only places in them. A row sets one
sentence against a few sentences of another report, and says which words those lack, where they
really differ, and which errors can be planted.

An example is two lines: `S:` and a source, then `C:` and a sentence from another report. In the
sentence, `[words]` are not in the source, and `{1 right|wrong}` is an error to plant. In the
source, `{1 words}` show that error to be wrong.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel

from claimstream.errors import BadInput
from claimstream.rules.reading.question import Question
from claimstream.rules.reading.source import Source, find
from claimstream.rules.reading.wording import Wording, as_checked, as_source
from claimstream.text.prose import Sentence
from claimstream.text.sentences import Span
from claimstream.text.words import coverage
from claimstream.training.reader.example import Error, Example, labelled, with_errors

OF_AN_ARTICLE = 6
FEWEST_WORDS = 10

LABELS = Path(__file__).parent / "news-labels.jsonl"

Analysed = Mapping[str, Sequence[Sentence]]
"""Each article's sentences, by its id."""

FOLDER = Path(__file__).parent / "written"

_MARKED = re.compile(r"\[(?P<missing>[^]]+)]|{(?P<number>\d) (?P<right>[^|}]+)\|?(?P<wrong>[^}]*)}")


def against_itself(
    sentences: Sequence[Sentence], vectors: Sequence[Sequence[float]]
) -> Iterator[Question]:
    """Yield the article's sentences that are most like its others, each set against those."""
    cosines = np.array(vectors) @ np.array(vectors).T
    np.fill_diagonal(cosines, -1)
    places = [place for place, one in enumerate(sentences) if len(one.text.split()) >= FEWEST_WORDS]
    for place in sorted(places, key=lambda place: -cosines[place].max())[:OF_AN_ARTICLE]:
        ours, source = sentences[place], Source([*sentences[:place], *sentences[place + 1 :]])
        excerpt = find(ours, np.delete(cosines[place], place).tolist(), source)
        if excerpt and all(coverage(ours.text, theirs.text) < 0.8 for theirs in excerpt):
            yield Question([ours], excerpt, source)


class NewsLabel(BaseModel):
    use: Literal["train", "held_out"]
    """The reader never sees the events of the held-out rows, on which its marks are weighed."""
    article: str
    start: int
    source: str
    starts: list[int]
    missing: list[Span] = []
    errors: list[Error] = []
    differs: tuple[Span, Span] | None = None

    def sentences(self, articles: Analysed) -> tuple[Sentence, list[Sentence]]:
        """Return the sentence, and those of the source that it was labelled against."""
        ours = [one for one in articles.get(self.article, []) if one.span.start == self.start]
        theirs = [one for one in articles.get(self.source, []) if one.span.start in self.starts]
        if not ours or len(theirs) != len(self.starts):
            raise BadInput(
                f"{self.article} and {self.source} are not the articles that were labelled"
            )
        return ours[0], theirs

    def examples(self, articles: Analysed) -> Iterator[Example]:
        sentence, found = self.sentences(articles)
        ours, theirs = as_checked(sentence), as_source(found)
        true = labelled(theirs.text, ours.text, [_shown(span, ours) for span in self.missing])
        if self.differs:
            fault, rival = map(_shown, self.differs, (ours, theirs))
            return iter([true._replace(stance="refutes", fault=fault, rival=rival)])
        errors = [
            Error(_shown(span, ours), new, _shown(rival, theirs))
            for span, new, rival in self.errors
        ]
        return with_errors(true, errors)


def news_labels() -> list[NewsLabel]:
    return [NewsLabel.model_validate_json(line) for line in LABELS.read_bytes().splitlines()]


def _shown(span: Span, wording: Wording) -> Span:
    return wording.shown(span) or Span(0, 0)


def written_examples(*topics: str) -> Iterator[Example]:
    for path in (FOLDER / f"{topic}.txt" for topic in topics):
        for source, sentence in re.findall(r"S: (.+)\nC: (.+)", path.read_text("utf-8")):
            yield from parse_written(source, sentence)


def parse_written(marked_source: str, marked_sentence: str) -> Iterator[Example]:
    source, in_source = _unmarked(marked_source)
    sentence, marks = _unmarked(marked_sentence)
    rivals = {mark["number"]: span for span, mark in in_source}
    missing = [span for span, mark in marks if mark["missing"]]
    errors = [
        Error(span, mark["wrong"], rivals[mark["number"]]) for span, mark in marks if mark["number"]
    ]
    return with_errors(labelled(source, sentence, missing), errors)


def _unmarked(marked: str) -> tuple[str, list[tuple[Span, re.Match[str]]]]:
    text, marks, done = "", [], 0
    for mark in _MARKED.finditer(marked):
        text += marked[done : mark.start()]
        words, done = mark["missing"] or mark["right"], mark.end()
        marks.append((Span(len(text), len(text) + len(words)), mark))
        text += words
    return text + marked[done:], marks
