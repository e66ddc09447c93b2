"""Reads a file or a URL, whatever it holds."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from claimstream import isolation, limits
from claimstream.errors import BadInput
from claimstream.ingestors import workbooks
from claimstream.ingestors.decoding import decode
from claimstream.ingestors.pacing import Crawler
from claimstream.ingestors.parsing import (
    FEED_SUFFIXES,
    PAGE_SUFFIXES,
    TABLE_SUFFIXES,
    TEXT_SUFFIXES,
    Content,
    parse_bytes,
    parse_text,
    suffix_of,
)
from claimstream.net.fetcher import Download, Fetcher
from claimstream.schemas.checks import Article
from claimstream.schemas.documents import Document, Entry, Shelf
from claimstream.schemas.fields import describe


def is_url(source: str) -> bool:
    return bool(re.match(r"[a-z][a-z0-9+.-]*://", source, re.IGNORECASE))


def files_in(folder: Path) -> list[Path]:
    """The files of known kinds at any depth, leaving out hidden ones."""
    known = TABLE_SUFFIXES + TEXT_SUFFIXES + PAGE_SUFFIXES + FEED_SUFFIXES
    return [
        path
        for path in sorted(folder.rglob("*"))
        if suffix_of(path.name) in known
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]


def read_text(path: Path) -> str:
    """Raises BadInput, naming the file and the cause."""
    data = read_file(path, limits.FILE_BYTES)
    with naming(str(path)):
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


async def read_source(source: str, fetcher: Fetcher, shelf: Shelf | None = "evidence") -> Content:
    """Read a URL or a file. Raises FetchError or BadInput.

    With no shelf it is only to be shown, and a table may hold documents, fact-checks or claims.
    """
    if is_url(source):
        return await read_url(source, fetcher, shelf)
    text = await asyncio.to_thread(read_text, Path(source))
    with naming(source):
        return await isolation.isolated(parse_text, source, text, None, shelf)


async def read_url(url: str, fetcher: Fetcher, shelf: Shelf | None = "evidence") -> Content:
    return await read_download(url, await fetcher.get(url), shelf)


async def read_page(url: str, crawler: Crawler) -> Content:
    """For a link that no person chose, which is followed only as its site allows."""
    return await read_download(url, await crawler.page(url))


async def read_download(url: str, download: Download, shelf: Shelf | None = "evidence") -> Content:
    with naming(url):
        return await isolation.isolated(
            parse_bytes, url, download.body, download.charset, download.url, shelf
        )


async def read_upload(name: str, data: bytes) -> Content:
    with naming(name):
        return await isolation.isolated(
            parse_bytes, name, data, None, None, "evidence", limits.UPLOAD_BYTES
        )


@contextmanager
def naming(source: str) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"cannot read {source}: {error}") from None


def as_document(entry: Entry) -> Document:
    """Raises BadInput. An entry with nothing but a headline is that headline."""
    try:
        return Document(**dict(entry) | {"text": entry.text or entry.title})
    except ValidationError as error:
        raise BadInput(describe(error.errors())) from None


def as_article(content: Content) -> Article:
    if content.kind not in ("page", "text"):
        raise BadInput(f"{content.name} is a {content.kind}, not an article")
    try:
        return Article(**dict(content.entries[0]) | {"id": None})
    except ValidationError as error:
        raise BadInput(f"cannot check {content.name}: its {describe(error.errors())}") from None
