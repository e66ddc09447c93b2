"""Reads a PDF as a person sees it, with pdfminer and PDFium. It is run in `isolation`."""

import io
import logging
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import pypdfium2
from pdfminer.pdfdocument import PDFDocument
from pdfminer.pdfinterp import PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import dict_value, list_value, resolve1
from pdfminer.psexceptions import PSException

from claimstream import isolation, limits
from claimstream.errors import BadInput
from claimstream.ingestors.layout import paragraphs
from claimstream.ingestors.layout.shapes import Box, Inset, Page
from claimstream.ingestors.layout.writing import write
from claimstream.ingestors.media import ocr
from claimstream.ingestors.media.kinds import too_long
from claimstream.ingestors.media.pdf_pages import Sheet, read_sheet
from claimstream.ingestors.pages.markup import as_title
from claimstream.models import linear
from claimstream.models.tesseract import Tesseract
from claimstream.schemas.documents import Entry

SCAN_DPI = 250

# What programs put where the author gave no title.
_NO_TITLE = re.compile(r"(?i)untitled|about:blank|microsoft \w+ - .*|.*\.\w{3,4}|\S*|.*[/\\].*")
_DAMAGED = "it is a damaged PDF"


def read_pdf(data: bytes, tesseract: Tesseract | None, most: int) -> tuple[Entry, bool]:
    """Return the PDF's text with its page numbers, and whether it has scans that need Tesseract.

    The entry is partial if something that a person can read was left out. Raises BadInput, also as
    soon as the text is known to have over `most` characters.
    """
    logging.getLogger("pdfminer").setLevel(logging.CRITICAL)
    isolation.allow(limits.PAGE_SECONDS)
    drawn = _opened(data)
    _require_shorter(drawn, most)
    try:
        parsed = PDFDocument(PDFParser(io.BytesIO(data)))
    except PSException:
        raise BadInput(_DAMAGED) from None
    pages: list[Page] = []
    scans, recognised, characters, is_partial = 0, 0, 0, _has_more_than_pages(parsed)
    for number, sheet in enumerate(_sheets(parsed, drawn), start=1):
        scans += bool(sheet.scans)
        recognised += bool(sheet.scans) or sheet.was_scanned
        if scans > limits.SCANNED_PAGES:
            raise BadInput(f"it has more than {limits.SCANNED_PAGES} scanned pages")
        for part in sheet.scans:
            if tesseract:
                lines, is_whole = _scanned(drawn[number - 1], part, tesseract)
                sheet.sides[0].insets += [Inset(part, [*lines])] if lines else []
                is_partial |= not is_whole
        is_partial |= sheet.is_partial
        read = sheet.pages(number)
        pages += read
        if (characters := characters + sum(map(paragraphs.body_length, read))) > most:
            raise too_long(most)
    isolation.allow_for(limits.DOCUMENT_CHARACTERS * 20)
    pages = paragraphs.without_running_heads(pages, paragraphs.text_size_of(pages))
    written = write(pages, linear.common_words(), with_marks=True)
    stated = as_title(drawn.get_metadata_value("Title"))
    needs_tesseract = bool(scans) and tesseract is None
    entry = Entry(
        title=as_title(written.title) if _NO_TITLE.fullmatch(stated) else stated,
        text=written.text,
        locators=written.locators,
        partial=is_partial or needs_tesseract,
        transcribed_from="image" if 2 * recognised > len(drawn) else None,
    )
    return entry, needs_tesseract


def _opened(data: bytes) -> pypdfium2.PdfDocument:
    """Open the PDF with PDFium, which says why it cannot and counts pages without reading them."""
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise BadInput("it is locked with a password: save a copy without one") from None
        raise BadInput(_DAMAGED) from None
    if len(document) > limits.PAGES:
        raise BadInput(f"it has {len(document):,} pages, and the most is {limits.PAGES}")
    return document


def _require_shorter(document: pypdfium2.PdfDocument, most: int) -> None:
    """Refuse a text that is plainly too long, which PDFium can tell many times sooner.

    Spaces and punctuation are not counted, which leaves room for running heads and unseen text.
    """
    letters = 0
    for page in document:
        isolation.allow(limits.PAGE_SECONDS)
        with closing(page):
            letters += sum(map(str.isalnum, page.get_textpage().get_text_bounded()))
        if letters > most:
            raise too_long(most)


def _has_more_than_pages(parsed: PDFDocument) -> bool:
    """Return whether it is a portfolio of files or an XFA form, whose pages are only a cover."""
    return "Collection" in parsed.catalog or resolve1(parsed.catalog.get("NeedsRendering")) is True


def _sheets(parsed: PDFDocument, drawn: pypdfium2.PdfDocument) -> Iterator[Sheet]:
    layers = dict_value(dict_value(parsed.catalog.get("OCProperties")).get("D"))
    hidden = {getattr(layer, "objid", 0) for layer in list_value(layers.get("OFF"))}
    fonts, pages = PDFResourceManager(), list(PDFPage.create_pages(parsed))
    if len(pages) != len(drawn):
        raise BadInput(_DAMAGED)
    for page, shown in zip(pages, drawn, strict=True):
        isolation.allow(limits.PAGE_SECONDS)
        with closing(shown):
            yield read_sheet(page, shown, fonts, hidden)


def _scanned(page: pypdfium2.PdfPage, part: Box, tesseract: Tesseract) -> ocr.Recognised:
    width, height = page.get_size()
    scale = min(SCAN_DPI / 72, (ocr.MOST_PIXELS / (width * height)) ** 0.5)
    drawn = page.render(scale=scale, grayscale=True).to_pil()
    picture = drawn.crop(tuple(round(edge * scale) for edge in part))

    def on_the_page(box: Box) -> Box:
        left, top, right, bottom = (edge / scale for edge in box)
        return Box(left + part.left, top + part.top, right + part.left, bottom + part.top)

    lines, is_whole = ocr.lines_in(picture, tesseract, is_paper=True)
    placed = [
        replace(
            line,
            box=on_the_page(line.box),
            size=line.size / scale,
            column=line.column and on_the_page(line.column),
        )
        for line in lines
    ]
    return ocr.Recognised(placed, is_whole)
