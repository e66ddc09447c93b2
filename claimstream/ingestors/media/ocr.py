"""Reads the words in a picture or a scan, with Tesseract. It is run in `isolation`."""

import csv
import io
import os
import subprocess
import warnings
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageFilter, ImageOps, ImageSequence, ImageStat

from claimstream import isolation, limits
from claimstream.errors import BadInput
from claimstream.ingestors.layout import columns
from claimstream.ingestors.layout.shapes import Box, Inset, Line, Page, Word, around, as_line
from claimstream.ingestors.layout.writing import write
from claimstream.ingestors.media.kinds import too_long
from claimstream.models import linear
from claimstream.models.tesseract import Tesseract
from claimstream.schemas.documents import Entry

LEAST_WIDTH = 1_000
"""Pictures of fewer pixels across are enlarged, since Tesseract misreads small type."""
MOST_PIXELS = 12_000_000
INK = 40
"""The least difference between a mark and its paper, of 255 shades."""
LINE_STROKES = 12
"""A row of pixels that crosses so many marks passes through a few words."""

# Tesseract's confidence in a word runs from 0 to 100.
SURE = 80
LEGIBLE = 55
"""A line with a lower median confidence is dropped as an icon or a part of a photograph."""

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
_TOO_LARGE = f"it has more than {limits.PIXELS // 1_000_000} million pixels"


class Recognised(NamedTuple):
    lines: list[Line]
    """In reading order, measured in pixels of the original picture."""
    is_whole: bool
    """No line of several words was left out as illegible."""


class _RecognisedWord(NamedTuple):
    word: Word
    block: str
    line: tuple[str, str, str]
    confidence: float


def lines_in(picture: Image.Image, tesseract: Tesseract, *, is_paper: bool = False) -> Recognised:
    scale = min(max(1, LEAST_WIDTH / picture.width), 3)
    scale = min(scale, (MOST_PIXELS / (picture.width * picture.height)) ** 0.5)
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    grey = picture.convert("L").resize(size, Image.Resampling.LANCZOS)
    if ImageStat.Stat(grey).median[0] < 128:
        grey = ImageOps.invert(grey)
    versions = [grey] if is_paper else [grey, _on_white(grey)]
    best = max((_recognise(version, tesseract, scale) for version in versions), key=_sure_letters)
    if best and _sure_letters(best) < 0.3 * sum(len(read.word.text) for read in best):
        turned = (_recognise(grey.rotate(d, expand=True), tesseract, scale) for d in (90, 180, 270))
        best = max([best, *turned], key=_sure_letters)
    lines = _as_lines(best)
    is_whole = not (_has_illegible_line(best) if lines else looks_printed(np.asarray(grey)))
    if is_paper:
        return Recognised(lines, is_whole)
    # Tesseract follows the columns of a crooked scan well, but takes a bubble for a sidebar.
    upright = [Inset(line.box, [line]) for line in lines]
    return Recognised([one for one in columns.arrange(upright) if isinstance(one, Line)], is_whole)


def looks_printed(shades: NDArray[np.uint8]) -> bool:
    """Return whether a grey picture is mostly paper with rows of fine marks, as text is."""
    is_ink = np.abs(shades - np.median(shades)) > INK
    strokes = (is_ink[:, 1:] & ~is_ink[:, :-1]).sum(axis=1)
    is_text = strokes >= LINE_STROKES
    return bool(
        is_ink.mean() < 0.3 and (is_text[1:] & ~is_text[:-1]).sum() >= 2 and (strokes < 3).any()
    )


def _on_white(grey: Image.Image) -> Image.Image:
    """Redraw a screenshot as dark type on white, removing its bubbles, bars and grey captions."""
    ground = grey.reduce(8).filter(ImageFilter.MedianFilter(9))
    # A shade between two neighbouring grounds is the edge of a bubble, and no ink.
    darkest, lightest = (
        ground.filter(nearby(3)).resize(grey.size)
        for nearby in (ImageFilter.MinFilter, ImageFilter.MaxFilter)
    )
    ink = ImageChops.add(ImageChops.subtract(darkest, grey), ImageChops.subtract(grey, lightest))
    return ink.point(lambda shade: 255 - min(255, 2 * shade))


def _sure_letters(reads: Sequence[_RecognisedWord]) -> int:
    """Count the letters of the upright words that Tesseract is sure of.

    Sideways words do not count: Tesseract reads a page on its side too, but scatters its lines.
    """
    sure = (read.word for read in reads if read.confidence >= SURE)
    return sum(len(word.text) for word in sure if word.box.width > word.box.height)


def _recognise(picture: Image.Image, tesseract: Tesseract, scale: float) -> list[_RecognisedWord]:
    isolation.allow(limits.OCR_SECONDS)
    saved = io.BytesIO()
    picture.save(saved, "PPM")
    try:
        table = subprocess.run(
            [tesseract.program, "-", "-", "-l", tesseract.languages, "-c", "tessedit_create_tsv=1"],
            input=saved.getvalue(),
            capture_output=True,
            check=True,
            timeout=2 * limits.OCR_SECONDS,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        ).stdout.decode(errors="replace")
    except subprocess.TimeoutExpired:
        raise BadInput("its words take too long to make out") from None
    except subprocess.CalledProcessError as error:
        stderr = " ".join(error.stderr.decode(errors="replace").split())[:200]
        raise BadInput(f"Tesseract could not read it ({stderr})") from None
    reads = []
    for row in csv.DictReader(io.StringIO(table), delimiter="\t", quoting=csv.QUOTE_NONE):
        left, top, width, height = (int(row[n]) / scale for n in ("left", "top", "width", "height"))
        if text := (row["text"] or "").strip():
            # In sans-serif type, a capital I is a bar.
            word = Word(Box(left, top, left + width, top + height), text.replace("|", "I"), height)
            line = row["block_num"], row["par_num"], row["line_num"]
            reads.append(_RecognisedWord(word, row["block_num"], line, float(row["conf"])))
    return reads


def _is_a_smudge(read: _RecognisedWord) -> bool:
    text = read.word.text
    return read.confidence < SURE and len(text) < 3 and not any(map(str.isalnum, text))


def _has_illegible_line(reads: Sequence[_RecognisedWord]) -> bool:
    lines = (list(run) for _, run in groupby(reads, lambda read: read.line))
    return any(
        sum(len(read.word.text) > 2 for read in line) >= 4
        and median(read.confidence for read in line) < LEGIBLE
        for line in lines
    )


def _as_lines(reads: Sequence[_RecognisedWord]) -> list[Line]:
    lines: list[Line] = []
    for _, in_block in groupby(reads, lambda read: read.block):
        words = [read for read in in_block if not _is_a_smudge(read)]
        runs = [list(run) for _, run in groupby(words, lambda read: read.line)]
        legible = [run for run in runs if median(read.confidence for read in run) >= LEGIBLE]
        if legible:
            column = around(read.word.box for run in legible for read in run)
            lines += [as_line([read.word for read in run], column) for run in legible]
    lines = [line for line in lines if any(map(str.isalnum, line.text))]
    if not lines:
        return []
    # A line's height depends on its letters, so those near the usual height are of one size.
    usual = median(line.box.height for line in lines for _ in line.text)
    return [
        replace(line, size=usual if 0.65 < line.box.height / usual < 1.4 else line.box.height)
        for line in lines
    ]


def read_picture(data: bytes, tesseract: Tesseract, most: int) -> Entry:
    """Return the text that OCR finds in the picture. Raises BadInput."""
    isolation.allow(limits.OCR_SECONDS)
    pages, characters, is_partial = [], 0, False
    try:
        with warnings.catch_warnings(action="ignore"):
            opened = Image.open(io.BytesIO(data), formats=_FORMATS)
        # A TIFF's frames are the pages of a scan. Any other's are an animation.
        frames = getattr(opened, "n_frames", 1) if opened.format == "TIFF" else 1
        if frames > limits.SCANNED_PAGES:
            raise BadInput(f"it has more than {limits.SCANNED_PAGES} scanned pages")
        for number, frame in zip(
            range(1, frames + 1), ImageSequence.Iterator(opened), strict=False
        ):
            if frame.width * frame.height > limits.PIXELS:
                raise BadInput(_TOO_LARGE)
            picture = _opaque(_in_eight_bits(ImageOps.exif_transpose(frame)))
            lines, is_whole = lines_in(picture, tesseract)
            pages.append(Page(number, picture.height, [*lines]))
            is_partial |= not is_whole
            if (characters := characters + sum(len(line.text) for line in lines)) > most:
                raise too_long(most)
    except Image.DecompressionBombError:
        raise BadInput(_TOO_LARGE) from None
    except (OSError, SyntaxError):
        raise BadInput("it is a damaged picture") from None
    written = write(pages, linear.common_words(), with_marks=False)
    if not written.text:
        raise BadInput("no words were found in it, and a picture itself cannot be checked")
    locators = written.locators if frames > 1 else []
    return Entry(text=written.text, locators=locators, partial=is_partial, transcribed_from="image")


def may_hold_text(data: bytes) -> bool:
    """Return whether a picture looks like print, or is of a kind that cannot be looked at."""
    isolation.allow(limits.PAGE_SECONDS)
    try:
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(io.BytesIO(data), formats=_FORMATS)
        picture.thumbnail((LEAST_WIDTH, 2 * LEAST_WIDTH))
        return looks_printed(np.asarray(_opaque(_in_eight_bits(picture)).convert("L")))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return True


def _in_eight_bits(picture: Image.Image) -> Image.Image:
    """Scale deeper shades of grey, which Pillow would clip to white."""
    if not picture.mode.startswith(("I", "F")):
        return picture
    shades = np.asarray(picture, np.float32)
    return Image.fromarray((255 * (shades - shades.min()) / (np.ptp(shades) or 1)).astype(np.uint8))


def _opaque(picture: Image.Image) -> Image.Image:
    """Put a transparent picture on mid grey, against which both black and white words show."""
    if not picture.has_transparency_data:
        return picture
    ground = Image.new("RGBA", picture.size, "#999")
    return Image.alpha_composite(ground, picture.convert("RGBA"))
