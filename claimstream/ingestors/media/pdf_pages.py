"""Takes the words and the ruled tables from one page of a PDF."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pdfplumber.page import Page
from pdfplumber.table import Table
from pdfplumber.utils.text import extract_words

from claimstream.ingestors.layout import grids
from claimstream.ingestors.layout.shapes import Box, Inset, Word, around
from claimstream.schemas.fields import storable

Character = dict[str, Any]

SMALLEST_TYPE = 3.0
MOST_RULES = 3_000
"""A page with more rules is a map or a chart, in which finding cells takes quadratic time."""

_BOLD = re.compile(r"(?i)bold|black|heavy|demi|cmbx|-medi$")
_MARKER = re.compile(r"[•◦▪■‣●○\uf0a7\uf0b7–-]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]")
_RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_TAKES_A_POWER = re.compile(r"(?<![\d.,])10$|(?<![a-z])[kcm]?m$")
_UNNAMED = re.compile(r"\(cid:\d+\)|[\x00-\x1f\ufffd]")


def words_on(page: Page) -> list[Word]:
    """Return the page's words, or an empty list if its fonts leave most characters unidentified."""
    left, top, right, bottom = page.bbox
    shown = [
        character
        for character in page.chars
        if character["upright"] and character["size"] >= SMALLEST_TYPE
        if left <= character["x0"] < right
        and top < character["bottom"]
        and character["top"] < bottom
    ]
    named = [character for character in shown if not _UNNAMED.search(character["text"])]
    if 2 * len(named) < len(shown):
        return []
    # Some programs draw a space of no width where a word might have been broken.
    named = [
        character
        for character, following in zip(named, named[1:] + named[-1:], strict=True)
        if character["text"].strip() or abs(following["x0"] - character["x0"]) > 0.1
    ]
    found = extract_words(
        list(_without_footnote_marks(named)),
        use_text_flow=True,
        x_tolerance_ratio=0.13,
        return_chars=True,
    )
    # Type is made bold, or given a shadow, by drawing it twice.
    distinct = {(word["text"], round(word["x0"]), round(word["top"])): word for word in found}
    return list(_with_markers([_as_word(word) for word in distinct.values()]))


def _without_footnote_marks(characters: Sequence[Character]) -> Iterator[Character]:
    """Drop raised digits, which would join a figure, unless they are powers of ten or of metres."""
    base, before = None, ""
    for place, character in enumerate(characters):
        following = [
            later for later in characters[place + 1 : place + 5] if later["text"].isalpha()
        ]
        if base and _is_raised(character, base):
            level = {name: base[name] for name in ("top", "doctop", "bottom", "size")}
            is_kept = character["text"].isalpha() or _TAKES_A_POWER.search(before)
            yield (
                character
                | level
                | {"text": character["text"].translate(_RAISED) if is_kept else " "}
            )
        elif not (
            character["text"].isdigit() and following and _is_raised(character, following[0])
        ):
            base = character if character["text"].strip() else base
            before = before[-3:] + character["text"]
            yield character


def _is_raised(character: Character, base: Character) -> bool:
    lift = (base["bottom"] - character["bottom"]) / base["size"]
    is_near = abs(character["x0"] - base["x0"]) < 3 * base["size"]
    return bool(character["size"] < 0.85 * base["size"] and 0.15 < lift < 0.8 and is_near)


def _as_word(word: dict[str, Any]) -> Word:
    return Word(
        Box(word["x0"], word["top"], word["x1"], word["bottom"]),
        unicodedata.normalize("NFC", storable(word["text"])),
        # Use the largest character's size, or small capitals would seem to be smaller type.
        max(character["size"] for character in word["chars"]),
        bool(_BOLD.search(str(word["chars"][0]["fontname"]))),
    )


def _with_markers(words: Sequence[Word]) -> Iterator[Word]:
    """Join each bullet or list number to its first word, so that a list is not two columns."""
    marker = None
    for word in words:
        if marker:
            is_level = abs(word.box.bottom - marker.box.bottom) < word.size / 2
            if is_level and 0 < word.box.left - marker.box.right < 3 * word.size:
                box = word.box._replace(left=marker.box.left)
                word = replace(word, box=box, text=f"{marker.text} {word.text}")
            else:
                yield marker
        marker = word if _MARKER.fullmatch(word.text) else None
        if not marker:
            yield word
    if marker:
        yield marker


def ruled_tables(page: Page, words: Sequence[Word]) -> list[Inset]:
    if not words or len(page.edges) > MOST_RULES:
        return []
    found = page.find_tables()
    if sides := [side for table in found for side in _open_sides(table, page)]:
        found = page.find_tables({"explicit_vertical_lines": sides})
    insets: list[Inset] = []
    for table in found:
        box = Box(*table.bbox)
        if any(inset.box.holds_middle_of(box) for inset in insets):
            continue
        bands = [[Box(*cell) if cell else None for cell in row.cells] for row in table.rows]
        within = [word for word in words if box.holds_middle_of(word.box)]
        if read := grids.ruled(within, box, bands):
            insets.append(Inset(box, [read]))
    return insets


def _open_sides(table: Table, page: Page) -> Iterator[dict[str, Any]]:
    """Yield the rules missing from a table's sides, without which its outer columns are lost."""
    left, top, right, bottom = table.bbox
    rules = [
        Box(edge["x0"], edge["top"], edge["x1"], edge["bottom"])
        for edge in page.horizontal_edges
        if abs(edge["top"] - top) < 2
    ]
    for _ in rules[:50]:
        touching = [rule for rule in rules if rule.left < right + 2 and left - 2 < rule.right]
        left, _, right, _ = around([Box(left, top, right, bottom), *touching])
    for place, inner in ((left, table.bbox[0]), (right, table.bbox[2])):
        if abs(place - inner) > 10:
            side = {"x0": place, "x1": place, "top": top, "bottom": bottom, "height": bottom - top}
            yield side | {"object_type": "line", "width": 0}
