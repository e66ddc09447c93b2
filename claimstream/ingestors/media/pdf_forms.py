"""Reads what is filled in or written over a PDF's page: fields, tick boxes and annotations."""

from collections.abc import Iterator, Sequence
from typing import Any

from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import PDFStream, dict_value, int_value, list_value, resolve1
from pdfminer.psparser import LIT, PSLiteral
from pdfminer.utils import Matrix, apply_matrix_rect, decode_text, mult_matrix

from claimstream.ingestors.layout.forms import Field
from claimstream.ingestors.layout.shapes import Box, Word
from claimstream.ingestors.media import pdf_words
from claimstream.ingestors.media.pdf_marks import (
    UNNAMED,
    Marks,
    Recorder,
    Shape,
    matrix_of,
    numbers_in,
)
from claimstream.ingestors.media.pdf_sight import Sight
from claimstream.ingestors.pages.tick_boxes import TICKED, UNTICKED
from claimstream.schemas.fields import storable

BOX_EMS = (0.65, 2.0)
"""The sizes of a tick box, in ems of the word beside it. A smaller square is a bullet."""
MOST_BOXES = 300
DEEPEST_FIELD = 20

_HIDDEN = 1 << 1 | 1 << 5
_PASSWORD, _PUSH_BUTTON, _COMB = 1 << 13, 1 << 16, 1 << 24
_NOT_ON_THE_PAGE = (LIT("Link"), LIT("Popup"), LIT("Text"), LIT("FileAttachment"))
_TICKS = set("xX×✓✔✗✘•●■")

Annotation = dict[str, Any]


def annotations_of(
    page: PDFPage, recorder: Recorder, shown: Matrix
) -> tuple[list[Field], list[Shape]]:
    """Return what the page's annotations say, and the shapes that they draw over its text."""
    fields: list[Field] = []
    shapes: list[Shape] = []
    form = dict_value(page.doc.catalog.get("AcroForm"))
    for annotation in map(_with_inherited, list_value(page.annots)):
        kind, is_hidden = annotation.get("Subtype"), int_value(annotation.get("F")) & _HIDDEN
        if is_hidden or kind in _NOT_ON_THE_PAGE or len(list_value(annotation.get("Rect"))) != 4:
            continue
        box = Box(*apply_matrix_rect(shown, numbers_in(annotation["Rect"])))
        if not box.width * box.height or not recorder.paint.clip.holds_middle_of(box):
            continue
        marks = _appearance(annotation, form, recorder, shown)
        text = _written(marks)
        if kind is LIT("Widget"):
            text = _value(annotation, "" if resolve1(form.get("NeedAppearances")) else text, text)
        elif kind is LIT("StrikeOut"):
            shapes += _strokes(annotation, shown)
        else:
            shapes += marks.shapes
            text = text or (_text(annotation.get("Contents")) if kind is LIT("FreeText") else "")
        if text:
            fields.append(Field(box, text))
    return fields, shapes


def drawn_boxes(shapes: Sequence[Shape], words: Sequence[Word], sight: Sight) -> list[Field]:
    """Return the tick boxes and radio buttons that are only drawn, as in a form printed to PDF."""
    ticked: list[Box] = []
    empty: list[Shape] = []
    small = [shape for shape in shapes if 2 < shape.box.width < 25 and _is_square(shape.box)]
    squares = sorted(small, key=lambda shape: -shape.box.width)[:MOST_BOXES]
    for shape in squares:
        box, inside = shape.box, _shrunk(shape.box)
        within = [word for word in words if box.shared_with(word.box).holds_middle_of(inside)]
        if any(word.text not in _TICKS for word in within) or not _is_labelled(box, words):
            continue
        if any(known.holds_middle_of(box) for known in (*ticked, *(one.box for one in empty))):
            continue
        if within or sight.is_marked(inside) or _has_a_dot(box, squares):
            ticked.append(box)
        elif shape.is_stroked and sight.is_white(inside):
            empty.append(shape)
    # An empty circle alone is a bullet, and a marked square alone is part of a drawing.
    boxes = [Field(one.box, UNTICKED) for one in empty if ticked or len(one.rules) > 2]
    return boxes and boxes + [Field(box, TICKED) for box in ticked]


def _is_square(box: Box) -> bool:
    return abs(box.width - box.height) < 0.15 * box.width


def _has_a_dot(box: Box, shapes: Sequence[Shape]) -> bool:
    return any(
        not shape.is_stroked and 0.3 < shape.box.width / box.width < 0.75
        for shape in shapes
        if box.holds_middle_of(shape.box)
    )


def _shrunk(box: Box) -> Box:
    edge = box.width / 4
    return Box(box.left + edge, box.top + edge, box.right - edge, box.bottom - edge)


def _is_labelled(box: Box, words: Sequence[Word]) -> bool:
    least, most = BOX_EMS
    return any(
        box.top < (word.box.top + word.box.bottom) / 2 < box.bottom
        and least < box.height / word.size < most
        for word in words
    )


def _with_inherited(annotation: Any) -> Annotation:
    """Return the annotation's entries, with those that a field takes from its parents."""
    whole = node = dict_value(annotation)
    for _ in range(DEEPEST_FIELD):
        node = dict_value(node.get("Parent", {}))
        whole = {key: node[key] for key in ("FT", "Ff", "V", "Opt") if key in node} | whole
    return whole | {
        key: resolve1(whole[key]) for key in ("Subtype", "FT", "AS", "V") if key in whole
    }


def _appearance(annotation: Annotation, form: Any, recorder: Recorder, shown: Matrix) -> Marks:
    """Draw the annotation's stored appearance, which is stretched to fill its rectangle."""
    look = resolve1(dict_value(annotation.get("AP")).get("N"))
    if not isinstance(look, PDFStream) or len(list_value(look.get("BBox"))) != 4:
        return Marks()
    left, bottom, right, top = apply_matrix_rect(matrix_of(look), numbers_in(look["BBox"]))
    rectangle = Box(*apply_matrix_rect((1, 0, 0, 1, 0, 0), numbers_in(annotation["Rect"])))
    across, up = rectangle.width / (right - left or 1), rectangle.height / (top - bottom or 1)
    fit = across, 0, 0, up, rectangle.left - left * across, rectangle.top - bottom * up
    resources = dict_value(look.get("Resources") or form.get("DR"))
    return recorder.marks_of(
        [look], resources, mult_matrix(mult_matrix(matrix_of(look), fit), shown)
    )


def _written(marks: Marks) -> str:
    letters = [letter for letter in marks.letters if letter.type.is_painted]
    turn = pdf_words.Turn(letters[0].type.angle if letters else 0, Box(0, 0, 0, 0))
    return " ".join(word.text for word in pdf_words.words_of(map(turn.letter, letters)))


def _value(field: Annotation, shown: str, last_shown: str) -> str:
    """Return a field's value as it is shown, which may be formatted, or else as it is stored."""
    flags, value = int_value(field.get("Ff")), field.get("V")
    if field.get("FT") is LIT("Btn"):
        # A group's buttons share one value, which names the state of the one that was chosen.
        state = _text(field.get("AS", value))
        states = resolve1(dict_value(field.get("AP")).get("N"))
        is_its_own = "AS" in field or not isinstance(states, dict) or state in states
        is_ticked = is_its_own and state not in ("", "Off")
        return "" if flags & _PUSH_BUTTON else TICKED if is_ticked else UNTICKED
    if flags & _PASSWORD or field.get("FT") is LIT("Sig"):
        return ""
    # A comb's letters stand apart in cells, and a list shows the options that were not chosen too.
    if shown and UNNAMED not in shown and not flags & _COMB and "Opt" not in field:
        return shown
    options = [resolve1(option) for option in list_value(field.get("Opt"))]
    names = {_text(pair[0]): _text(pair[-1]) for pair in options if isinstance(pair, list) and pair}
    chosen = map(_text, value if isinstance(value, list) else [value])
    stored = ", ".join(names.get(text, text) for text in chosen)
    return stored or ("" if options else last_shown)


def _text(value: Any) -> str:
    value = resolve1(value)
    if isinstance(value, PDFStream):
        value = value.get_data()
    if isinstance(value, PSLiteral):
        value = value.name
    if isinstance(value, bytes):
        is_utf8 = value.startswith(b"\xef\xbb\xbf")
        value = value.decode("utf-8-sig", "replace") if is_utf8 else decode_text(value)
    return "" if value is None else " ".join(storable(str(value)).split())


def _strokes(strike: Annotation, shown: Matrix) -> Iterator[Shape]:
    """Yield a rule through the middle of each stretch of text that the annotation strikes out."""
    corners = numbers_in(strike.get("QuadPoints", ()))
    quads = [corners[start : start + 8] for start in range(0, len(corners) - 7, 8)]
    areas = [(min(q[::2]), min(q[1::2]), max(q[::2]), max(q[1::2])) for q in quads]
    for area in areas or [numbers_in(strike["Rect"])]:
        left, top, right, bottom = apply_matrix_rect(shown, area)
        across, down = (left + right) / 2, (top + bottom) / 2
        yield Shape(0, Box(left, down, right, down), [])
        yield Shape(0, Box(across, top, across, bottom), [])
