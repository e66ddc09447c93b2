"""Sets what is filled in on a form, and its tick boxes, in line with their labels."""

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

from claimstream.ingestors.layout.shapes import Box, Word, on_lines
from claimstream.ingestors.pages.tick_boxes import BOXES

_BLANK = re.compile(r"_{2,}|\.{4,}|…{2,}")


class Field(NamedTuple):
    box: Box
    text: str


def filled_in(words: Sequence[Word], fields: Sequence[Field]) -> list[Word]:
    """Return the words with each field as one more, in place of the blank that it fills."""
    kept = list(words)
    usual = median([word.size for word in words] or [10])
    for box, text in fields:
        level = [word for word in words if word.box.shared_with(box).height > word.size / 4]
        nearest = min(level, key=lambda word: _distance(word.box, box), default=None)
        size = nearest.size if nearest else usual
        bottom = nearest.box.bottom if nearest else min(box.top + 1.2 * size, box.bottom)
        right = min(box.right, box.left + size * len(text) / 2)
        if text in BOXES:
            kept = [
                word for word in kept if len(word.text) > 1 or not box.holds_middle_of(word.box)
            ]
        elif any(_BLANK.search(word.text) for word in level):
            kept = [word for word in (_without_blank(word, box) for word in kept) if word.text]
        kept.append(Word(Box(box.left, bottom - size, right, bottom), text, size, is_answer=True))
    return kept


def beside_labels(words: Sequence[Word]) -> list[Word]:
    """Stretch each answer to meet its label, so that the two are not read as separate columns.

    Answers that stand next to each other are left apart, as the columns of a table.
    """
    marked = [replace(word, is_answer=True) if word.text in BOXES else word for word in words]
    if not any(word.is_answer for word in marked):
        return marked
    placed = []
    for line in on_lines(marked):
        for before, word, after in zip([None, *line], line, [*line[1:], None], strict=False):
            if word.is_answer and not any(other and other.is_answer for other in (before, after)):
                word = replace(word, box=_stretched(word, before, after))
            placed.append(word)
    return placed


def _stretched(answer: Word, before: Word | None, after: Word | None) -> Box:
    box, space = answer.box, answer.size / 4
    if after and answer.text in BOXES and after.box.left - box.right < 4 * answer.size:
        return box._replace(right=max(box.right, after.box.left - space))
    return box._replace(left=min(box.left, before.box.right + space)) if before else box


def _distance(word: Box, field: Box) -> tuple[int, float]:
    """Order the words beside a field: those level with its first line, and then the nearest."""
    first_line = min(field.middle, field.top + word.height)
    return round(3 * abs(word.middle - first_line) / word.height), max(
        field.left - word.right, word.left - field.right
    )


def _without_blank(word: Word, field: Box) -> Word:
    shared = word.box.shared_with(field)
    if shared.width <= 0 or shared.height <= 0 or not _BLANK.search(word.text):
        return word
    box = word.box._replace(right=max(word.box.left, min(word.box.right, field.left)))
    return replace(word, box=box, text=_BLANK.sub("", word.text))
