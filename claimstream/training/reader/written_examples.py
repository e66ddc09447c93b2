"""Reads the model-written examples in `written/`. Their events and people are invented.

An example is two lines: `S:` and a source, then `C:` and a sentence from another report. In the
sentence, `[words]` are not in the source, and `{1 right|wrong}` is an error to plant. In the
source, `{1 words}` show that error to be wrong.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from claimstream.text.sentences import Span
from claimstream.training.reader.example import Error, Example, labelled, with_errors

FOLDER = Path(__file__).parent / "written"

_MARKED = re.compile(r"\[(?P<missing>[^]]+)]|{(?P<number>\d) (?P<right>[^|}]+)\|?(?P<wrong>[^}]*)}")


def written_examples(*topics: str) -> Iterator[Example]:
    for path in (FOLDER / f"{topic}.txt" for topic in topics):
        for source, sentence in re.findall(r"S: (.+)\nC: (.+)", path.read_text("utf-8")):
            yield from parse(source, sentence)


def parse(marked_source: str, marked_sentence: str) -> Iterator[Example]:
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
