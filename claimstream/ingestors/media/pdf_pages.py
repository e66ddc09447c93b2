"""Reads one page of a PDF as a person sees it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import pypdfium2
from pdfminer.pdfinterp import PDFResourceManager
from pdfminer.pdfpage import PDFPage

from claimstream.ingestors.layout import columns, forms, paragraphs
from claimstream.ingestors.layout.forms import Field
from claimstream.ingestors.layout.shapes import Box, Inset, Page, Word, around, as_line, on_lines
from claimstream.ingestors.media import ocr, pdf_forms, pdf_sight, pdf_words
from claimstream.ingestors.media.pdf_marks import UNNAMED, Letter, Marks, Recorder, as_shown
from claimstream.ingestors.media.pdf_sight import Sight
from claimstream.ingestors.media.pdf_tables import ruled_tables
from claimstream.ingestors.media.pdf_words import Turn
from claimstream.ingestors.pages import tick_boxes
from claimstream.ingestors.pages.tables import is_figure

SCAN_SHARE = 0.1
"""A picture that covers this much of a page, on which there is little text, may be a scan."""
SCAN_WORDS = 150
FEWEST_SLANTED = 4
"""Fewer letters at one slant are part of a seal or a logo, where each has a slant of its own."""


@dataclass
class Side:
    """The words that run in one direction, placed on the page as it is turned to read them."""

    turn: Turn
    words: list[Word]
    insets: list[Inset] = field(default_factory=list)

    @property
    def loose(self) -> list[Word]:
        return [w for w in self.words if not any(i.box.holds_middle_of(w.box) for i in self.insets)]


@dataclass(frozen=True)
class Sheet:
    sides: list[Side]
    """The upright side comes first."""
    scans: list[Box]
    """The areas that need OCR."""
    was_scanned: bool
    """Its words are those of an earlier OCR."""
    is_partial: bool

    def pages(self, number: int) -> list[Page]:
        """Return a page for each side. Turned text is an aside, unless it is the main text."""
        main = max(self.sides, key=lambda side: len(side.words))
        return [
            Page(
                number,
                side.turn.height,
                columns.arrange(
                    [
                        *forms.beside_labels(paragraphs.without_line_numbers(side.loose)),
                        *side.insets,
                    ]
                ),
                is_aside=side is not self.sides[0]
                and (side is not main or side.turn.angle % 90 > 0),
            )
            for side in self.sides
        ]


def read_sheet(
    page: PDFPage, drawn: pypdfium2.PdfPage, fonts: PDFResourceManager, hidden: Collection[int]
) -> Sheet:
    """Read a page, as pdfminer and PDFium have opened it. `hidden` are the layers that are off."""
    sight, shown = Sight(drawn), as_shown(drawn.get_bbox(), drawn.get_rotation())
    recorder = Recorder(fonts, sight.whole, hidden)
    marks = recorder.marks_of(page.contents, page.resources, shown)
    rules = [rule for shape in marks.shapes for rule in shape.rules]
    fields, drawn_over = pdf_forms.annotations_of(page, recorder, shown)
    marks.shapes += drawn_over
    letters, was_scanned, is_whole = pdf_sight.seen(marks, sight)
    unnamed = sum(_is_unreadable(letter) for letter in letters)
    is_illegible = 2 * unnamed > len(letters) or not (letters or is_whole)
    sides = _sides([] if is_illegible else letters, marks, sight)
    _fill_in(max(sides, key=lambda side: len(side.words)), fields, marks, sight)
    is_partial = not is_whole or any(UNNAMED in word.text for side in sides for word in side.words)
    for side in sides:
        side.words = _tidied(side.words)
    _find_tables(sides, rules)
    words = [side.turn.back(word.box) for side in sides for word in side.words]
    pictures = _unread_pictures(marks, words, sight.whole)
    # Besides a scan, OCR can read letters drawn as curves, or in a font with no Unicode map.
    if is_illegible or (not words and (marks.pictures or len(marks.shapes) > SCAN_WORDS)):
        return Sheet(sides, [sight.whole], was_scanned=False, is_partial=False)
    if len(words) < SCAN_WORDS:
        return Sheet(sides, pictures, was_scanned, is_partial)
    is_partial = is_partial or any(ocr.looks_printed(sight.ground(box)) for box in pictures)
    return Sheet(sides, [], was_scanned, is_partial)


def _is_unreadable(letter: Letter) -> bool:
    # Some bitmap fonts misstate their size, and no word can be made of their letters.
    return letter.text == UNNAMED or letter.type.size < pdf_words.SMALLEST_TYPE <= letter.width


def _sides(letters: Sequence[Letter], marks: Marks, sight: Sight) -> list[Side]:
    by_angle: defaultdict[int, list[Letter]] = defaultdict(list, {0: []})
    for letter in letters:
        by_angle[letter.type.angle].append(letter)
    sides = []
    for angle, written in by_angle.items():
        turn = Turn(angle, sight.whole)
        turned = [turn.letter(letter) for letter in written]
        if angle % 90 == 0:
            turned = pdf_words.without_struck(turned, marks.shapes, turn, sight)
        elif len(turned) < FEWEST_SLANTED:
            continue
        sides.append(Side(turn, pdf_words.words_of(turned)))
    return sides


def _fill_in(side: Side, fields: Sequence[Field], marks: Marks, sight: Sight) -> None:
    shapes = [s for s in marks.shapes if not any(one.box.holds_middle_of(s.box) for one in fields)]
    boxes = pdf_forms.drawn_boxes(shapes, side.words, sight) if side.turn.angle == 0 else []
    shown = [one for one in fields if sight.is_marked(one.box) or not sight.is_blacked_out(one.box)]
    turned = [Field(side.turn.box(box), text) for box, text in [*shown, *boxes]]
    side.words = forms.filled_in(side.words, turned)


def _tidied(words: Sequence[Word]) -> list[Word]:
    among_ticks = tick_boxes.has_ticks("".join(word.text for word in words))
    texts = (
        tick_boxes.with_plain_boxes(word.text.replace(UNNAMED, ""), among_ticks=among_ticks)
        for word in words
    )
    return [
        word if text == word.text else replace(word, text=text)
        for word, text in zip(words, texts, strict=True)
        if text.strip()
    ]


def _find_tables(sides: Sequence[Side], rules: Sequence[Box]) -> None:
    """Find each side's ruled tables, and give the main side the turned labels of its tables."""
    main, *others = sorted(sides, key=lambda side: -len(side.words))
    for side in (main, *others):
        if side.turn.angle % 90 == 0:
            turned = [side.turn.box(rule) for rule in rules]
            side.insets = ruled_tables(turned, side.words)
            if side is main and (labels := [w for one in others for w in _take_labels(one, main)]):
                side.words += labels
                side.insets = ruled_tables(turned, side.words)


def _take_labels(other: Side, main: Side) -> list[Word]:
    """Take from `other` the phrases in the tables of `main`, or that head its columns, as words."""
    if (other.turn.angle - main.turn.angle) % 180 != 90:
        return []
    labels, kept = [], []
    for phrase in (run for line in on_lines(other.words) for run in _phrases(line)):
        line = as_line(phrase)
        box = main.turn.box(other.turn.back(line.box))
        under = box._replace(top=box.bottom, bottom=box.bottom + 2.5 * line.size)
        under = under._replace(left=box.left - 2 * line.size, right=box.right + 2 * line.size)
        figures = (word.box for word in main.words if is_figure(word.text))
        if any(inset.box.holds_middle_of(box) for inset in main.insets) or any(
            map(under.holds_middle_of, figures)
        ):
            level = box._replace(top=box.bottom - line.size)
            labels.append(Word(level, line.text, line.size, line.is_bold))
        else:
            kept += phrase
    other.words = kept
    return labels


def _phrases(line: Sequence[Word]) -> list[list[Word]]:
    phrases: list[list[Word]] = []
    for word in line:
        if not phrases or word.box.left - phrases[-1][-1].box.right > word.size / 2:
            phrases.append([])
        phrases[-1].append(word)
    return phrases


def _unread_pictures(marks: Marks, words: Sequence[Box], page: Box) -> list[Box]:
    """Return the large pictures that no text spells out. A stamp in real text does not."""
    parts: list[Box] = []
    for box in sorted((picture.box for picture in marks.pictures), key=lambda box: box.top):
        # Some scanners save a page in strips.
        is_a_strip = parts and box.top <= parts[-1].bottom + 1
        parts.append(around([parts.pop(), box]) if is_a_strip else box)
    return [
        part
        for part in parts
        if part.width * part.height >= SCAN_SHARE * page.width * page.height
        if sum(map(part.holds_middle_of, words)) < SCAN_WORDS / 5
    ]
