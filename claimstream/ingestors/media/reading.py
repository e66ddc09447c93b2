"""Prepares the tools that a kind of file needs, and parses the file in an isolated worker."""

import asyncio
import logging
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import cast

from claimstream import extras, isolation, limits
from claimstream.errors import BadInput, SetupError
from claimstream.ingestors.media.kinds import Kind
from claimstream.isolation import isolated_apart
from claimstream.models import tesseract, whisper
from claimstream.schemas.documents import Entry
from claimstream.settings import Settings

log = logging.getLogger(__name__)

_READERS: dict[Kind, tuple[str, str]] = {
    "PDF": ("pdf", "read_pdf"),
    "Word document": ("word", "read_word"),
    "picture": ("ocr", "read_picture"),
    "recording": ("speech", "read_recording"),
}


async def read(
    kind: Kind,
    source: bytes | Path,
    settings: Settings,
    minutes: int,
    characters: int = limits.DOCUMENT_CHARACTERS,
) -> Entry:
    """Return the file's text. Only a recording may be given as a path.

    Raises BadInput as soon as a recording is known to pass `minutes`, or another file `characters`,
    and also if a tool that this kind of file needs is not installed.
    """
    try:
        entry = await _read(kind, source, settings, minutes, characters)
    except SetupError as error:
        raise BadInput(str(error)) from error
    if not entry.text.strip():
        raise BadInput("it has no text")
    return entry


async def prepare_speech(settings: Settings) -> whisper.Whisper:
    """Make sure that the speech extra and a Whisper model are available. Raises SetupError."""
    await asyncio.to_thread(extras.require, "speech")
    return await asyncio.to_thread(whisper.find, settings)


async def _read(
    kind: Kind, source: bytes | Path, settings: Settings, minutes: int, characters: int
) -> Entry:
    if kind == "recording":
        if not minutes:
            raise BadInput("it is a recording")
        return await isolated_apart(
            _in_worker, kind, source, await prepare_speech(settings), minutes
        )
    if kind == "Word document":
        return await isolated_apart(_in_worker, kind, source, characters)
    if kind == "PDF":
        return await _read_pdf(source, settings, characters)
    installed = await asyncio.to_thread(tesseract.install, settings)
    return await isolated_apart(_in_worker, kind, source, installed, characters)


async def _read_pdf(source: bytes | Path, settings: Settings, characters: int) -> Entry:
    """Read a PDF, installing Tesseract only if it turns out to have scans."""
    found = await asyncio.to_thread(tesseract.find, settings)
    entry, needs_tesseract = await isolated_apart(_pdf_in_worker, source, found, characters)
    if not needs_tesseract:
        return entry
    try:
        installed = await asyncio.to_thread(tesseract.install, settings)
    except SetupError as error:
        if entry.transcribed_from:
            raise
        log.warning("The scanned pages of a PDF were left out: %s", error)
        return entry
    entry, _ = await isolated_apart(_pdf_in_worker, source, installed, characters)
    return entry


def _pdf_in_worker(*arguments: object) -> tuple[Entry, bool]:
    return cast(tuple[Entry, bool], _in_worker("PDF", *arguments))


def _in_worker(kind: Kind, *arguments: object) -> Entry:
    """Import the kind's parser and run it, so that only workers load its libraries."""
    isolation.allow(limits.PAGE_SECONDS)
    module, function = _READERS[kind]
    parse: Callable[..., Entry] = getattr(import_module(f"{__package__}.{module}"), function)
    return parse(*arguments)
