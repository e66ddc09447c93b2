"""Reads a Word document as it would be printed, by way of HTML. It is run in `isolation`."""

import io
import posixpath
import re
import zipfile
import zlib

import lxml.etree
import lxml.html
import mammoth
from lxml.etree import _Element as Element

from claimstream import isolation, limits
from claimstream.errors import BadInput
from claimstream.ingestors.layout.shapes import REDACTION
from claimstream.ingestors.media import ocr
from claimstream.ingestors.media.kinds import too_long
from claimstream.ingestors.media.word_markup import M, Styles, W, keep_printed
from claimstream.ingestors.pages import tick_boxes
from claimstream.ingestors.pages.links import links_of
from claimstream.ingestors.pages.markup import as_title, html_to_text
from claimstream.schemas.documents import Entry
from claimstream.schemas.locators import Locator

LARGE_PICTURE = 3_000_000**2 // 2
"""In square EMU, of which there are 360,000 to a centimetre. A smaller picture is a logo."""

_TEXT_PART = re.compile(r"word/(?:document|footnotes|endnotes)\d*\.xml")
_STYLES_PART = re.compile(r"word/styles\d*\.xml")
_STYLE_MAP = "p[style-name='Title'] => h1:fresh\np[style-name='Subtitle'] => h2:fresh"
_STRICT_NAMESPACES = {
    b"http://purl.oclc.org/ooxml/wordprocessingml/main": W[1:-1].encode(),
    b"http://purl.oclc.org/ooxml/officeDocument/math": M[1:-1].encode(),
}
# Charts, SmartArt, embedded files and pasted-in documents keep their words in other formats.
_UNREAD = ("{*}chart", "{*}relIds", "{*}OLEObject", "{*}objectEmbed", f"{W}altChunk")
_BACKDROP = "boolean(/*/*[local-name()='background'] | //@behindDoc[.='1' or .='true'])"
# Each page's number travels through the HTML as one character, from a plane for private use.
_PAGE_ZERO = 0xF0000
_PAGE_MARK = re.compile("([\U000f0000-\U000ffffd]) ?")


def read_word(data: bytes, most: int) -> Entry:
    """Return the text, with tracked changes accepted and comments left out.

    The entry is partial if something that a person can read was left out. Raises BadInput, also if
    the text has over `most` characters.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as file:
            parts = _xml_parts(file)
            texts = _printed(parts)
            if sum(len(t.text or "") for root in texts.values() for t in root.iter(f"{W}t")) > most:
                raise too_long(most)
            is_partial = any(_has_unread(name, root, file) for name, root in texts.items())
        isolation.allow_for(2 * sum(map(len, parts.values())))
        for root in texts.values():
            _mark_pages(root)
        parts |= {name: lxml.etree.tostring(root) for name, root in texts.items()}
        html = mammoth.convert_to_html(
            _zipped(parts), style_map=_STYLE_MAP, convert_image=lambda _: []
        ).value
    except (zipfile.BadZipFile, zlib.error, KeyError, lxml.etree.XMLSyntaxError):
        raise BadInput("it is a damaged Word document") from None
    text, locators = _with_pages(_as_text(html))
    heading = re.match(r"# (.+)", text)
    title = as_title(heading[1] if heading else "")
    links = links_of(lxml.html.fromstring(f"<div>{_PAGE_MARK.sub('', html)}</div>"), text, None)
    return Entry(title=title, text=text, locators=locators, links=links, partial=is_partial)


def _xml_parts(file: zipfile.ZipFile) -> dict[str, bytes]:
    parts = [part for part in file.infolist() if part.filename.endswith((".xml", ".rels"))]
    size = sum(part.file_size for part in parts)
    if size > limits.UPLOAD_BYTES:
        most = limits.UPLOAD_BYTES // limits.MEGABYTE
        raise BadInput(f"unzipped, its text is larger than {most} MB")
    isolation.allow_for(2 * size)
    return {part.filename: file.read(part) for part in parts}


def _zipped(parts: dict[str, bytes]) -> io.BytesIO:
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as file:
        for name, content in parts.items():
            file.writestr(name, content)
    return zipped


def _parsed(xml: bytes) -> Element:
    for strict, usual in _STRICT_NAMESPACES.items():
        xml = xml.replace(strict, usual)
    return lxml.etree.fromstring(xml, lxml.etree.XMLParser(resolve_entities=False))


def _printed(parts: dict[str, bytes]) -> dict[str, Element]:
    """Return the body and the notes by name, holding only what is printed."""
    texts = {name: _parsed(xml) for name, xml in parts.items() if _TEXT_PART.fullmatch(name)}
    styles = Styles(
        next((_parsed(xml) for name, xml in parts.items() if _STYLES_PART.fullmatch(name)), None),
        has_backdrop=any(root.xpath(_BACKDROP) for root in texts.values()),
    )
    for root in texts.values():
        keep_printed(root, styles)
    return texts


def _has_unread(name: str, root: Element, file: zipfile.ZipFile) -> bool:
    """Return whether a part has a chart or the like, or a large picture of text."""
    if next(root.iter(*_UNREAD), None) is not None:
        return True
    wanted = {
        link
        for size in root.iterfind(".//{*}extent")
        if int(size.get("cx", 0)) * int(size.get("cy", 0)) >= LARGE_PICTURE
        for link in size.xpath("..//@*[local-name()='embed']")
    }
    links = _parsed(file.read(f"word/_rels/{posixpath.basename(name)}.rels")) if wanted else []
    paths = {
        posixpath.normpath(posixpath.join("/word", link.get("Target")))[1:]
        for link in links
        if link.get("Id") in wanted
    }
    found = [part for part in file.infolist() if part.filename in paths]
    return any(
        part.file_size > limits.UPLOAD_BYTES or ocr.may_hold_text(file.read(part)) for part in found
    )


def _mark_pages(root: Element) -> None:
    """Write a mark where Word last began each page."""
    page, last_row = 1, None
    for mark in list(root.iter(f"{W}lastRenderedPageBreak")):
        # A row that is split between pages has a mark in each of its cells.
        row = next(mark.iterancestors(f"{W}tr"), None)
        if root.tag == f"{W}document" and (row is None or row is not last_row):
            page += 1
            mark.tag, mark.text = f"{W}t", chr(_PAGE_ZERO + page)
        if page > limits.PAGES:
            raise BadInput(f"it has more than {limits.PAGES} pages")
        last_row = row


def _as_text(html: str) -> str:
    # Each footnote ends in a link back to its place.
    html = re.sub(r'<a href="#(?:foot|end)note-ref-\d+">↑</a>', "", html)
    html = re.sub(r"<input checked=[^>]*>", tick_boxes.TICKED, html)
    html = re.sub(r"<input [^>]*>", tick_boxes.UNTICKED, html)
    text = html_to_text(html, with_marks=True)
    text = re.sub(f"(?:{re.escape(REDACTION)} ?)+(?={re.escape(REDACTION)})", "", text)
    text = tick_boxes.with_plain_boxes(text, among_ticks=tick_boxes.has_ticks(text))
    kept, marks = [], ""
    for paragraph in text.split("\n\n"):
        if tick_boxes.UNTICKED in paragraph:
            marks += "".join(_PAGE_MARK.findall(paragraph))
            paragraph = tick_boxes.without_unticked(_PAGE_MARK.sub("", paragraph))
        if paragraph:
            kept.append(marks + paragraph)
            marks = ""
    return "\n\n".join(kept)


def _with_pages(marked: str) -> tuple[str, list[Locator]]:
    """Strip the page marks, and return the text with a locator for each page, if it has marks."""
    text, *rest = _PAGE_MARK.split(marked)
    locators = [Locator(start=0, page=1)]
    for mark, following in zip(rest[::2], rest[1::2], strict=True):
        # A header's cell is repeated in every row of its table, and its mark with it.
        if (page := ord(mark) - _PAGE_ZERO) > (locators[-1].page or 0):
            locators.append(Locator(start=len(text), page=page))
        text += following
    return text.rstrip(), locators if rest else []
