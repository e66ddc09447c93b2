"""Reads a file or a URL, whatever it holds."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import ValidationError

from claimstream import isolation, limits
from claimstream.addresses import address_to_show
from claimstream.errors import BadInput
from claimstream.ingestors.decoding import decode
from claimstream.ingestors.media import kinds, reading
from claimstream.ingestors.pacing import Crawler
from claimstream.ingestors.parsing import (
    FEED_SUFFIXES,
    PAGE_SUFFIXES,
    TABLE_SUFFIXES,
    TEXT_SUFFIXES,
    Content,
    as_content,
    parse_bytes,
    parse_text,
    suffix_of,
)
from claimstream.ingestors.rows import workbooks
from claimstream.net.fetcher import Download, Fetcher
from claimstream.schemas.checks import Article
from claimstream.schemas.documents import Document, Entry, Shelf
from claimstream.schemas.fields import describe
from claimstream.settings import Settings


def is_url(source: str) -> bool:
    return bool(re.match(r"[a-z][a-z0-9+.-]*://", source, re.IGNORECASE))


def files_in(folder: Path) -> list[Path]:
    """The files of known kinds at any depth, leaving out hidden ones.

    Pictures and recordings are read only when named: most in a folder hold no claim, and are slow.
    """
    known: tuple[str, ...] = TABLE_SUFFIXES + TEXT_SUFFIXES + PAGE_SUFFIXES + FEED_SUFFIXES
    known += kinds.CAPTION_SUFFIXES + kinds.SUFFIXES["PDF"] + kinds.SUFFIXES["Word document"]
    return [
        path
        for path in sorted(folder.rglob("*"))
        if suffix_of(path.name) in known
        and path.is_file()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]


def read_text(path: Path) -> str:
    """Return a text file's content, or a workbook's as CSV. Raises BadInput, naming the file."""
    return _as_text(str(path), read_file(path, limits.FILE_BYTES))


def _as_text(name: str, data: bytes) -> str:
    with errors_naming(name):
        if kind := _kind_of(name, data):
            raise BadInput(f"it is a {kind}, and not a table or plain text")
        if workbooks.is_workbook(data):
            return isolation.isolated_and_blocking(workbooks.as_csv, data)
        return decode(data)


def read_file(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            # A pipe has no size to look at first.
            too_large = path.stat().st_size > limit
            data = b"" if too_large else file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    if too_large or len(data) > limit:
        raise BadInput(f"cannot read {path}: it is larger than {limit // limits.MEGABYTE} MB")
    return data


async def read_source(
    source: str,
    fetcher: Fetcher,
    shelf: Shelf | None = "evidence",
    characters: int = limits.DOCUMENT_CHARACTERS,
) -> Content:
    """Read a URL or a file. Raises FetchError or BadInput.

    With no shelf the content is only shown, and a table may hold documents, fact-checks or claims.
    The reading of a PDF or the like stops once it has more than `characters`.
    """
    if is_url(source):
        return await read_url(source, fetcher, shelf, characters=characters)
    settings, minutes = fetcher.settings, limits.RECORDING_MINUTES
    with errors_naming(source):
        if await asyncio.to_thread(_is_recording, Path(source)):
            entry = await reading.read("recording", Path(source), settings, minutes, characters)
            return as_content(source, "recording", entry, None)
    data = await asyncio.to_thread(read_file, Path(source), limits.FILE_BYTES)
    if content := await _read_media(source, data, None, settings, minutes, characters):
        return content
    text = await asyncio.to_thread(_as_text, source, data)
    with errors_naming(source):
        return await isolation.isolated(parse_text, source, text, None, shelf)


async def read_url(
    url: str,
    fetcher: Fetcher,
    shelf: Shelf | None = "evidence",
    minutes: int = limits.RECORDING_MINUTES,
    characters: int = limits.DOCUMENT_CHARACTERS,
) -> Content:
    """Fetch and read a URL. `minutes` is the longest recording that will be transcribed."""
    download = await fetcher.get(url, most=_download_limit(minutes))
    media = await _read_media(
        url, download.body, download.url, fetcher.settings, minutes, characters
    )
    return media or await read_download(url, download, shelf)


async def read_page(url: str, crawler: Crawler) -> Content:
    """Read a link that no person chose, obeying its site's robots.txt and crawl delay."""
    return await read_download(url, await crawler.page(url))


async def read_link(url: str, crawler: Crawler, minutes: int = 0) -> Content:
    """Read a feed's link like `read_page`, but accept a file of any kind, such as a PDF."""
    download = await crawler.page(url, _download_limit(minutes))
    media = await _read_media(url, download.body, download.url, crawler.settings, minutes)
    return media or await read_download(url, download)


async def read_download(url: str, download: Download, shelf: Shelf | None = "evidence") -> Content:
    """Parse a downloaded page, feed, table or text in an isolated worker. Raises BadInput."""
    with errors_naming(url):
        return await isolation.isolated(parse_bytes, url, download.body, download.url, shelf)


async def read_upload(
    name: str,
    data: bytes,
    settings: Settings,
    minutes: int = limits.RECORDING_MINUTES,
    characters: int = limits.DOCUMENT_CHARACTERS,
) -> Content:
    if content := await _read_media(name, data, None, settings, minutes, characters):
        return content
    with errors_naming(name):
        return await isolation.isolated(
            parse_bytes, name, data, None, "evidence", limits.UPLOAD_BYTES
        )


async def _read_media(
    name: str,
    data: bytes,
    url: str | None,
    settings: Settings,
    minutes: int,
    characters: int = limits.DOCUMENT_CHARACTERS,
) -> Content | None:
    """Read a PDF, Word document, picture or recording. Return None for any other data."""
    with errors_naming(name):
        if kind := _kind_of(urlsplit(url).path if url else name, data):
            entry = await reading.read(kind, data, settings, minutes, characters)
            return as_content(name, kind, entry, url)
    return None


def _kind_of(name: str, data: bytes) -> kinds.Kind | None:
    return None if workbooks.is_workbook(data) else kinds.kind_of(data, suffix_of(name))


def _is_recording(path: Path) -> bool:
    """Tell a recording by its first bytes, since it may be too large to hold in memory."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                kind = kinds.kind_of(file.read(kinds.HEAD_BYTES), suffix_of(path.name))
            if kind == "recording" and path.stat().st_size > limits.RECORDING_BYTES:
                raise BadInput(f"it is larger than {limits.RECORDING_BYTES // limits.MEGABYTE} MB")
            return kind == "recording"
    return False


def _download_limit(minutes: int) -> int:
    return limits.FILE_BYTES if minutes > limits.CHECKED_MINUTES else limits.UPLOAD_BYTES


@contextmanager
def errors_naming(source: str) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        name = address_to_show(source) if is_url(source) else source
        raise BadInput(f"cannot read {name}: {error}") from None


def as_document(entry: Entry) -> Document:
    """Convert an entry to a document, using its headline if it has no text. Raises BadInput."""
    try:
        return Document(**dict(entry) | {"text": entry.text or entry.title})
    except ValidationError as error:
        raise BadInput(describe(error.errors())) from None


def as_article(content: Content) -> Article:
    if not content.is_one_text:
        raise BadInput(f"{content.name} is a {content.kind}, not an article")
    (entry,) = content.entries
    try:
        return Article(
            **dict(entry) | {"id": None, "url": entry.url and address_to_show(entry.url)}
        )
    except ValidationError as error:
        raise BadInput(f"cannot check {content.name}: its {describe(error.errors())}") from None
