"""Lists what a PDF's page draws, with pdfminer: letters, shapes and pictures, in their order.

Places are in points from the top left corner of the page as it is shown, cropped and rotated.
"""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count, pairwise
from typing import Any, NamedTuple

from pdfminer.pdfdevice import PDFDevice, PDFTextSeq
from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFGraphicState, PDFPageInterpreter, PDFResourceManager, PDFTextState
from pdfminer.pdftypes import PDFStream, dict_value, num_value, resolve1
from pdfminer.psparser import LIT, literal_name
from pdfminer.utils import Matrix, Point, Rect, apply_matrix_pt, apply_matrix_rect, mult_matrix

from claimstream.ingestors.layout.shapes import Box, around

UNNAMED = "\ufffd"
"""Stands for a glyph whose font does not say which character it is."""

LARGEST_TILT = 10
"""Text within so many degrees of a right angle, as on a crooked scan, is taken to be square."""
LOOSEST = 0.4
"""The most space that is added between the letters of a word, in ems."""

_BOLD = re.compile(r"(?i)bold|black|heavy|demi|cmbx|-medi$")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_SYMBOLS = {
    "Dingbats": dict(zip("345678lnopqr", "✓✓✗✗✗✗•■❏❏❏❏", strict=True)),
    "Wingdings": dict(zip("lnopqrx§¨ûüýþ", "•■❏❏❏❏☒▪❏✗✓☒☑", strict=True)),
}
_UNPAINTED_MODES = (3, 7)
_PLAIN_COLOURS = ("DeviceGray", "DeviceRGB", "DeviceCMYK", "CalGray", "CalRGB", "ICCBased")


class Type(NamedTuple):
    """What the letters of one string have in common."""

    order: int
    size: float
    descent: float = 0
    angle: int = 0
    """The direction of writing, in degrees clockwise."""
    is_bold: bool = False
    is_painted: bool = True
    is_white: bool = False
    is_embedded: bool = True


@dataclass(slots=True)
class Letter:
    text: str
    x: float
    y: float
    """With `x`, where the letter starts on its baseline."""
    width: float
    type: Type

    def area(self, low: float, high: float, trim: float = 0) -> Box:
        """Return the box from `low` to `high` ems above the baseline, less `trim` of each side."""
        x, y, size = self.x, self.y, self.type.size
        start, end = trim * self.width, (1 - trim) * self.width
        if not self.type.angle:
            return Box(x + start, y - high * size, x + end, y - low * size)
        cos, sin = direction(self.type.angle)
        upright = start, -high * size, end, -low * size
        return Box(*apply_matrix_rect((cos, sin, -sin, cos, x, y), upright))


class Shape(NamedTuple):
    order: int
    box: Box
    rules: list[Box]
    """The level and upright sides of its outline."""
    is_stroked: bool = False
    is_opaque: bool = False
    """It is a filled rectangle or a picture, and nothing shows through it."""


@dataclass
class Marks:
    letters: list[Letter] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    pictures: list[Shape] = field(default_factory=list)


@lru_cache(360)
def direction(angle: int) -> Point:
    return round(math.cos(math.radians(angle)), 9), round(math.sin(math.radians(angle)), 9)


class _Paint(NamedTuple):
    """The part of the graphics state that pdfminer does not follow."""

    clip: Box
    opacity: float = 1
    is_blended: bool = False


class Recorder(PDFDevice):
    """Keeps what is drawn on one page, apart from what is clipped away or in a hidden layer."""

    def __init__(self, fonts: PDFResourceManager, page: Box, hidden: Collection[int]) -> None:
        super().__init__(fonts)
        self.hidden_layers = hidden
        self.paint = _Paint(page)
        self.open_tags: list[bool] = []
        """Whether each open section of marked content is hidden."""
        self._orders = count()
        self._marks = Marks()

    def marks_of(self, streams: Sequence[object], resources: Any, matrix: Matrix) -> Marks:
        self._marks, self.open_tags, paint = Marks(), [], self.paint
        _Interpreter(self.rsrcmgr, self).render_contents(resources, streams, matrix)
        self.paint = paint
        return self._marks

    def clip_to(self, box: Box) -> None:
        self.paint = self.paint._replace(clip=self.paint.clip.shared_with(box))

    def render_string(
        self, textstate: PDFTextState, seq: PDFTextSeq, ncs: Any, graphicstate: PDFGraphicState
    ) -> None:
        font, state = textstate.font, textstate
        assert font and self.ctm
        a, b, c, d, e, f = mult_matrix(state.matrix, self.ctm)
        scaling, stretch = state.scaling / 100, math.hypot(a, b) or 1
        em = state.fontsize * scaling
        size = abs(state.fontsize * (a * d - b * c)) / stretch
        type_ = Type(
            next(self._orders),
            size,
            descent=font.get_descent(),
            angle=_squared(math.degrees(math.atan2(b * em, a * em))),
            is_bold=bool(_BOLD.search(str(font.fontname))),
            is_painted=state.render not in _UNPAINTED_MODES and self.paint.opacity > 0.05,
            is_white=state.render == 0 and _is_white(graphicstate),
            is_embedded=any(key.startswith("FontFile") for key in font.descriptor),
        )
        (x, y), rise, is_hidden = state.linematrix, state.rise, any(self.open_tags)
        left, top, right, bottom = self.paint.clip
        slack = size / 4
        spacing = state.charspace * scaling if 0 < state.charspace < LOOSEST * state.fontsize else 0
        for item in seq:
            if isinstance(item, int | float):
                x -= item * em / 1000
            codes = list(font.decode(item)) if isinstance(item, bytes) else []
            for code in codes:
                text, advance = _glyph(font, code)
                across, down = x * a + (y + rise) * c + e, x * b + (y + rise) * d + f
                is_within = left - slack <= across <= right + slack
                if is_within and top - slack <= down <= bottom + 2 * slack and not is_hidden:
                    # Some programs use the spacing to part two words, or figures in columns.
                    is_loose = not type_.is_painted or (len(codes) > 2 and text.isalpha())
                    width = abs(advance * em + is_loose * spacing) * stretch
                    self._marks.letters.append(Letter(text, across, down, width, type_))
                is_spaced = code == 32 and not font.is_multibyte()
                x += advance * em + (state.charspace + is_spaced * state.wordspace) * scaling
        state.linematrix = x, y

    def paint_path(
        self, graphicstate: PDFGraphicState, stroke: bool, fill: bool, evenodd: bool, path: Any
    ) -> None:
        if any(self.open_tags):
            return
        for points in self.outlines(path):
            rules = [
                Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
                for (x0, y0), (x1, y1) in pairwise(points)
                if (abs(x1 - x0) < 0.01) != (abs(y1 - y0) < 0.01)
            ]
            box = self.paint.clip.shared_with(_around(points))
            if box.width >= 0 and box.height >= 0:
                is_opaque = fill and self._is_solid() and len(rules) in (3, 4)
                self._marks.shapes.append(Shape(next(self._orders), box, rules, stroke, is_opaque))

    def render_image(self, name: str, stream: PDFStream) -> None:
        assert self.ctm
        box = self.paint.clip.shared_with(Box(*apply_matrix_rect(self.ctm, (0, 0, 1, 1))))
        if box.width > 0 and box.height > 0 and not any(self.open_tags):
            is_opaque = self._is_solid() and not stream.get_any(("SMask", "Mask", "ImageMask"))
            self._marks.pictures.append(Shape(next(self._orders), box, [], is_opaque=is_opaque))

    def outlines(self, path: Sequence[Any]) -> Iterator[list[Point]]:
        """Yield the corners of each part of the path, as they lie on the page."""
        assert self.ctm
        points: list[Point] = []
        for operator, *numbers in path:
            if operator == "m" and points:
                yield points
                points = []
            points += [apply_matrix_pt(self.ctm, tuple(numbers[-2:]))] if numbers else points[:1]
        if points:
            yield points

    def _is_solid(self) -> bool:
        return self.paint.opacity > 0.95 and not self.paint.is_blended


class _Interpreter(PDFPageInterpreter):
    """Adds clipping, opacity and layers to pdfminer's interpreter. `do_X` runs the operator X."""

    device: Recorder

    def init_state(self, ctm: Matrix) -> None:
        super().init_state(ctm)
        self._paints: list[_Paint] = []

    def do_q(self) -> None:
        super().do_q()
        self._paints.append(self.device.paint)

    def do_Q(self) -> None:
        super().do_Q()
        if self._paints:
            self.device.paint = self._paints.pop()

    def do_W(self) -> None:
        if outlines := list(self.device.outlines(self.curpath)):
            self.device.clip_to(around(map(_around, outlines)))

    do_W_a = do_W

    def do_F(self) -> None:
        self.do_f()

    def do__w(self, aw: Any, ac: Any, s: Any) -> None:
        self.do_T_a()  # The operator " begins a new line, which pdfminer forgets.
        super().do__w(aw, ac, s)

    def do_gs(self, name: Any) -> None:
        given, paint = dict_value(self._resource("ExtGState", name)), self.device.paint
        if "ca" in given:
            paint = paint._replace(opacity=num_value(given["ca"]))
        if modes := {str(resolve1(given[key])) for key in ("BM", "SMask") if key in given}:
            paint = paint._replace(is_blended=not modes <= {str(LIT("Normal")), str(LIT("None"))})
        self.device.paint = paint

    def do_BMC(self, tag: Any) -> None:
        self.device.open_tags.append(False)

    def do_BDC(self, tag: Any, props: Any) -> None:
        layer = self._resource("Properties", props) if tag is LIT("OC") else None
        self.device.open_tags.append(self._is_hidden(layer))

    def do_EMC(self) -> None:
        del self.device.open_tags[-1:]

    def do_Do(self, xobjid_arg: Any) -> None:
        drawn = resolve1(self._resource("XObject", xobjid_arg))
        if not isinstance(drawn, PDFStream) or self._is_hidden(drawn.get("OC")):
            return
        self.do_q()
        if "BBox" in drawn:
            matrix = mult_matrix(matrix_of(drawn), self.ctm)
            self.device.clip_to(Box(*apply_matrix_rect(matrix, numbers_in(drawn["BBox"]))))
        super().do_Do(xobjid_arg)
        self.do_Q()

    def _resource(self, kind: str, name: Any) -> Any:
        return dict_value(dict_value(self.resources).get(kind)).get(literal_name(name))

    def _is_hidden(self, layer: Any) -> bool:
        return getattr(layer, "objid", None) in self.device.hidden_layers


def numbers_in(array: Any) -> Any:
    return tuple(map(num_value, resolve1(array)))


def matrix_of(form: PDFStream) -> Matrix:
    matrix: Matrix = numbers_in(form.get("Matrix", (1, 0, 0, 1, 0, 0)))
    return matrix


def as_shown(crop: Rect, rotation: int) -> Matrix:
    """Return the matrix from a page's own coordinates to those of the page as it is shown."""
    left, bottom, right, top = crop
    return {
        0: (1, 0, 0, -1, -left, top),
        90: (0, 1, 1, 0, -bottom, -left),
        180: (-1, 0, 0, 1, right, -bottom),
        270: (0, -1, -1, 0, top, right),
    }[rotation]


def _around(points: Sequence[Point]) -> Box:
    across, down = zip(*points, strict=True)
    return Box(min(across), min(down), max(across), max(down))


def _squared(angle: float) -> int:
    nearest = 90 * round(angle / 90)
    return (nearest if abs(angle - nearest) <= LARGEST_TILT else round(angle)) % 360


def _is_white(state: PDFGraphicState) -> bool:
    colour: Any = state.ncolor if isinstance(state.ncolor, tuple) else (state.ncolor,)
    if state.ncs.name not in _PLAIN_COLOURS:
        return False
    return bool(max(colour) < 0.05 if len(colour) == 4 else min(colour) > 0.95)


@lru_cache(10_000)
def _glyph(font: PDFFont, code: int) -> tuple[str, float]:
    """Return a glyph's text, and its width in ems."""
    try:
        text = _CONTROL.sub(UNNAMED, font.to_unichr(code))
    except PDFUnicodeNotDefined:
        text = UNNAMED
    for family, symbols in _SYMBOLS.items():
        if str(font.fontname).removesuffix("-Regular").endswith(family) and len(text) == 1:
            # A symbol comes as the letter that has its code, or as that code plus U+F000.
            key = chr(code) if text == UNNAMED else chr(ord(text) % 0xF000)
            text = symbols.get(key, text)
    return text, font.char_width(code)
