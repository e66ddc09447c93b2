"""Rewrites a Word document's XML so that mammoth finds in it what is printed, and nothing else."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal

import lxml.etree
from lxml.etree import _Element as Element

from claimstream.ingestors.layout.shapes import REDACTION
from claimstream.ingestors.pages.tables import MERGED_COLUMNS

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
SMALLEST_HALF_POINTS = 6
DEEPEST_STYLE = 20

Look = Literal["printed", "unseen", "blacked out"]

_WHITE, _BLACK = "ffffff", "000000"
_HIGHLIGHTS = {"black": _BLACK, "white": _WHITE}

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
_UNPRINTED = (f"{W}rPr", f"{W}fldChar", f"{W}instrText", f"{W}lastRenderedPageBreak")


def is_on(switch: Element | None) -> bool:
    return switch is not None and switch.get(f"{W}val") not in ("0", "false", "off")


def value_of(parent: Element | None, path: str) -> str | None:
    """Return the value of the element at a path such as "pPr/pStyle"."""
    found = None if parent is None else parent.find(W + path.replace("/", f"/{W}"))
    return None if found is None else found.get(f"{W}val")


class Styles:
    def __init__(self, root: Element | None, *, has_backdrop: bool) -> None:
        """`has_backdrop` is whether text may stand on a picture or a coloured page."""
        styles = [] if root is None else root.findall(f"{W}style")
        self._styles = {style.get(f"{W}styleId"): style for style in styles}
        self._has_backdrop = has_backdrop
        self._lineage = cache(lambda name: list(self._ancestors(name)))

    def look_of(self, run: Element) -> Look:
        paragraph = next(run.iterancestors(f"{W}p"), run)
        of_run = self._lineage(value_of(run, "rPr/rStyle"))
        of_paragraph = self._lineage(value_of(paragraph, "pPr/pStyle") or "Normal")
        holders = (run, *of_run, *of_paragraph)
        formats = [found for one in holders if (found := one.find(f"{W}rPr")) is not None]
        given = {
            part.tag.removeprefix(W): part for one in formats[::-1] for part in one.iterfind("*")
        }
        size = given["sz"].get(f"{W}val", "") if "sz" in given else ""
        is_tiny = size.isdecimal() and 0 < int(size) < SMALLEST_HALF_POINTS
        if is_tiny or any(is_on(given.get(name)) for name in ("vanish", "strike", "dstrike")):
            return "unseen"
        ink = given["color"].get(f"{W}val", "auto").lower() if "color" in given else "auto"
        highlight = given["highlight"].get(f"{W}val") if "highlight" in given else "none"
        if highlight != "none":
            # Automatic colour turns white on dark shading, but stays black under a highlight.
            ink, ground = _BLACK if ink == "auto" else ink, _HIGHLIGHTS.get(highlight)
        elif ink == "auto":
            return "printed"
        else:
            ground = _fill(given.get("shd")) or self._ground(paragraph, of_paragraph)
        return "printed" if ink != ground else "blacked out" if ink == _BLACK else "unseen"

    def _ground(self, paragraph: Element, styles: list[Element]) -> str | None:
        """Return the colour behind a paragraph, or None if it cannot be told."""
        shadings = [holder.find(f"{W}pPr/{W}shd") for holder in (paragraph, *styles)]
        if fill := next(filter(None, map(_fill, shadings)), None):
            return fill
        for holder in paragraph.iterancestors(f"{W}tc", f"{W}tbl", f"{W}txbxContent"):
            if fill := _fill(holder.find(f"{holder.tag}Pr/{W}shd")):
                return fill
            styles = self._lineage(value_of(holder, "tblPr/tblStyle"))
            is_shaded = any(style.find(f".//{W}shd") is not None for style in styles)
            if is_shaded or holder.tag == f"{W}txbxContent":
                return None
        return None if self._has_backdrop else _WHITE

    def _ancestors(self, name: str | None) -> Iterator[Element]:
        for _ in range(DEEPEST_STYLE):
            if name is None or name not in self._styles:
                return
            yield self._styles[name]
            name = value_of(self._styles[name], "basedOn")


def _fill(shading: Element | None) -> str | None:
    if shading is None:
        return None
    if shading.get(f"{W}val") == "solid":
        return str(shading.get(f"{W}color", "auto")).lower().replace("auto", _BLACK)
    fill: str = shading.get(f"{W}fill", "auto").lower()
    return None if fill == "auto" else fill


def keep_printed(root: Element, styles: Styles) -> None:
    """Change the body, or its notes, in place."""
    lxml.etree.strip_elements(root, f"{W}moveFrom", f"{W}rt", f"{W}rubyPr", with_tail=False)
    for control in root.findall(f".//{W}sdt"):
        if is_on(control.find(f"{W}sdtPr/{W}showingPlcHdr")):
            lxml.etree.strip_elements(control, f"{W}t", with_tail=False)
    for run in list(root.iter(f"{W}r", f"{M}r")):
        _keep_if_seen(run, styles)
        _name_symbols(run)
    lxml.etree.strip_elements(root, f"{W}strike", with_tail=False)
    for equation in root.findall(f".//{M}oMath"):
        _become_text(equation, _linear(equation).strip(), in_run=True)
    for field in root.findall(f".//{W}ddList"):
        _write_choice(field)
    for gap in list(root.iter(f"{W}cr", f"{W}ptab", f"{W}br")):
        if gap.tag != f"{W}br" or gap.get(f"{W}type") in ("page", "column"):
            _become_text(gap, " ")
    for drawing in root.findall(f".//{W}drawing"):
        boxes = drawing.findall(f".//{W}txbxContent")
        if boxes and next(drawing.iterancestors(_FALLBACK), None) is None:
            drawing.tag, drawing[:] = f"{W}pict", boxes
    wrappers = (f"{W}{name}" for name in ("fldSimple", "dir", "bdo", "ruby", "rubyBase"))
    lxml.etree.strip_tags(root, *wrappers, f"{M}oMathPara")
    for table in root.iter(f"{W}tbl"):
        _square_up(table)


def _keep_if_seen(run: Element, styles: Styles) -> None:
    look = styles.look_of(run)
    if look != "printed":
        run[:] = [part for part in run if part.tag in _UNPRINTED]
    if look == "blacked out":
        lxml.etree.SubElement(run, f"{W}t").text = REDACTION


def _name_symbols(run: Element) -> None:
    """Turn letters typed in Wingdings, where "o" is an empty box, into symbols of that font."""
    fonts = run.find(f"{W}rPr/{W}rFonts")
    font = "" if fonts is None else fonts.get(f"{W}ascii", "")
    for text in run.findall(f"{W}t") if font.startswith("Wingdings") else ():
        for letter in (text.text or "").strip():
            symbol = {f"{W}font": font, f"{W}char": f"{ord(letter):04X}"}
            text.addprevious(lxml.etree.Element(f"{W}sym", symbol))
        text.text = " " if (text.text or "").endswith(" ") else ""


def _become_text(element: Element, text: str, *, in_run: bool = False) -> None:
    element.clear()
    element.tag = f"{W}r"
    holder = lxml.etree.SubElement(element, f"{W}t") if in_run else element
    holder.tag, holder.text = f"{W}t", text


def _write_choice(field: Element) -> None:
    """Write out a drop-down field, which holds only the number of the entry that was chosen."""
    entries = [entry.get(f"{W}val") for entry in field.iterfind(f"{W}listEntry")]
    chosen = value_of(field, "result") or value_of(field, "default") or "0"
    run = next(field.iterancestors(f"{W}r"), None)
    if run is not None and chosen.isdecimal() and int(chosen) < len(entries):
        lxml.etree.SubElement(run, f"{W}t").text = entries[int(chosen)]


def _linear(element: Element | None) -> str:
    """Return an equation, or a part of one, as one line: "(a+b)/2", "10^6"."""
    if element is None or element.tag == f"{W}del":
        return ""
    if element.tag in (f"{M}t", f"{W}t"):
        return str(element.text or "")

    def part(name: str) -> str:
        text = _linear(element.find(M + name)).strip()
        return text if re.fullmatch(r"[-−]?[\w.,]*%?|\(.*\)", text) else f"({text})"

    def sign(name: str, usual: str) -> str:
        given = element.find(f"{element.tag}Pr/{M}{name}")
        return usual if given is None else str(given.get(f"{M}val", usual))

    match str(element.tag).removeprefix(M):
        case "f":
            # The space keeps a whole number apart from its fraction.
            return f" {part('num')}/{part('den')}"
        case "sSup" | "sSub" | "sSubSup":
            return part("e") + _marked("_", part("sub")) + _marked("^", part("sup"))
        case "rad":
            return f"{_marked(' ', part('deg'))}√{part('e')}"
        case "nary":
            limits = _marked("_", part("sub")) + _marked("^", part("sup"))
            return f"{sign('chr', '∫')}{limits} {part('e')}"
        case "d":
            within = sign("sepChr", "|").join(map(_linear, element.iterfind(f"{M}e")))
            return sign("begChr", "(") + within + sign("endChr", ")")
        case "func" | "eqArr" | "m" | "mr" | "limLow" | "limUpp" | "sPre":
            return " ".join(filter(None, map(_linear, element)))
    return "".join(map(_linear, element))


def _marked(mark: str, text: str) -> str:
    return text and mark + text


def _square_up(table: Element) -> None:
    """Give a row that starts late its missing cells, and mark as headers only those that head."""
    rows = table.findall(f"{W}tr")
    for row in rows:
        skipped = value_of(row, "trPr/gridBefore") or ""
        for _ in range(min(int(skipped), MERGED_COLUMNS) if skipped.isdecimal() else 0):
            row.insert(0, lxml.etree.Element(f"{W}tc"))
    marks = [row.find(f"{W}trPr/{W}tblHeader") for row in rows]
    # Selecting a whole table before choosing "repeat as header row" marks every row.
    are_all_marked = all(map(is_on, marks))
    for number, mark in enumerate(marks):
        if mark is not None and (not is_on(mark) or (are_all_marked and number)):
            mark.getparent().remove(mark)
