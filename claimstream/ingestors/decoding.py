"""Turns bytes into text, however they were saved."""

import gzip
import io
import zlib

import chardet

from claimstream import limits
from claimstream.errors import BadInput
from claimstream.schemas.fields import is_binary, storable

_FORMATS = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip archive, or an Office file of another kind"}


def decode(data: bytes, limit: int = limits.FILE_BYTES) -> str:
    """Return the data as text, unzipping it and detecting its encoding as needed.

    Raises BadInput for data that is empty, binary, or past the limit once unzipped.
    """
    if data.startswith(b"\x1f\x8b"):
        data = _unzip(data, limit)
    if kind := _FORMATS.get(data[:4]):
        raise BadInput(f"it is {kind}: save it as text, CSV or HTML first")
    era = chardet.EncodingEra.MODERN_WEB
    detected = chardet.detect(data, encoding_era=era, max_bytes=len(data) + 1, prefer_superset=True)
    text = data.decode(detected["encoding"] or "utf-8", errors="replace")
    if is_binary(text):
        raise BadInput("it is binary data, not text")
    text = storable(text.lstrip("\ufeff").rstrip("\x00\x1a"))
    if not text.strip():
        raise BadInput("it is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _unzip(data: bytes, limit: int) -> bytes:
    try:
        unzipped = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (OSError, EOFError, zlib.error):
        raise BadInput("it is a damaged gzip file") from None
    if len(unzipped) > limit:
        raise BadInput(f"unzipped, it is larger than {limit // limits.MEGABYTE} MB")
    return unzipped
