"""Leaves out what stands beside an empty tick box, which its document does not assert."""

import re

from claimstream.text.rebuttals import STATEMENT_WORDS

TICKED, UNTICKED = "☒", "☐"
BOXES = frozenset("☐☑☒")

_BOX = re.compile("([☐☑☒])")
_TICKED_FORMS = str.maketrans(dict.fromkeys("🗹🗷🗵⌧⊠", TICKED))
_SQUARES = str.maketrans(dict.fromkeys("□◻❏❐❑❒🞎🞏🞐⬜", UNTICKED))
_TYPED = re.compile(r"^ *(?:[-*+] )?\[[ _]\](?= )", re.MULTILINE)
_MARKS = re.compile(r"(?:#+|-) ")
_QUESTION = re.compile(r".*[?:.](?= )")
_LONE_BOX = re.compile(r"(?:.*: )?([☐☑☒])")


def has_ticks(text: str) -> bool:
    return not set(text.translate(_TICKED_FORMS)).isdisjoint("☑☒")


def with_plain_boxes(text: str, *, among_ticks: bool) -> str:
    """Write look-alikes as tick boxes. An empty square is a bullet, unless others are ticked."""
    text = _TYPED.sub(UNTICKED, text)
    return text.translate(_TICKED_FORMS | _SQUARES) if among_ticks else text


def asserted(text: str) -> str:
    """Return a text of one paragraph to a line, without its unticked options."""
    text = with_plain_boxes(text, among_ticks=has_ticks(text))
    if UNTICKED not in text:
        return text
    lines = ((line, without_unticked(line)) for line in text.split("\n"))
    kept = "\n".join(kept for line, kept in lines if kept or not line)
    return re.sub(r"\n{3,}", "\n\n", kept).strip()


def without_unticked(paragraph: str) -> str:
    """Return a paragraph, or a table's row, with only the options that are ticked."""
    if UNTICKED not in paragraph:
        return paragraph
    marks = opening[0] if (opening := _MARKS.match(paragraph)) else ""
    text = paragraph.removeprefix(marks)
    cells = text.split("; ")
    is_row = marks == "- " and len(cells) > 1 and not _opens_with_box_and_label(text)
    kept = _ticked_cells(cells) if is_row else _ticked_options(text)
    return marks + kept if kept else ""


def _opens_with_box_and_label(text: str) -> bool:
    return bool(re.match(r"[☐☑☒]:? ?\w", text))


def _ticked_cells(cells: list[str]) -> str:
    """Drop a row's empty boxes. If none is ticked, drop the statement that they answer too."""
    kept = [_ticked_options(cell) for cell in cells]
    is_declined = any(_LONE_BOX.fullmatch(cell) or set(cell) >= {UNTICKED} for cell in cells)
    if is_declined and not has_ticks("".join(kept)):
        values = [cell.partition(": ")[2] or cell for cell in kept if cell]
        if len(values) < 2 or any(len(value.split()) >= STATEMENT_WORDS for value in values):
            return ""
    return "; ".join(filter(None, kept))


def _ticked_options(text: str) -> str:
    first, *rest = (part.strip() for part in _BOX.split(text))
    boxes, labels = rest[::2], rest[1::2]
    if UNTICKED not in boxes:
        return text
    question = first
    if first and not any(map(str.isalnum, labels[-1])):
        question, label = _question_and_label(first, labels[:-1])
        labels = [label, *labels[:-1]]
    ticked = [f"{box} {label}" for box, label in zip(boxes, labels, strict=True) if box != UNTICKED]
    if not ticked:
        # The question has no answer, but any sentences before it stand.
        return question[: question.rfind(". ") + 1]
    return " ".join(filter(None, [_as_question(question), *ticked])).strip()


def _question_and_label(first: str, others: list[str]) -> tuple[str, str]:
    """Part a question from its first option, where each box follows its option: "Open? Yes ☐"."""
    if not others:
        return "", first
    if asked := _QUESTION.match(first):
        return asked[0], first[asked.end() :].strip()
    words, length = first.split(), max(len(others[0].split()), 1)
    return " ".join(words[:-length]), " ".join(words[-length:])


def _as_question(words: str) -> str:
    """End the words with a colon, so that they are not quoted apart from their answer."""
    return words and words.rstrip(".:?") + ":"
