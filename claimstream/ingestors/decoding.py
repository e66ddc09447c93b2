"""Turns bytes into text, however they were saved."""

import codecs
import gzip
import io
import re
import zlib

import charset_normalizer

from claimstream import limits
from claimstream.errors import BadInput
from claimstream.schemas.fields import is_binary, storable

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARED = re.compile(rb"""<(?:\?xml|meta)[^>]*?(?:encoding|charset)\s*=\s*["']?([\w-]+)""", re.I)
# Text that declares one of these encodings nearly always uses its superset.
_SUPERSETS = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "euc_kr": "cp949"}
_FORMATS = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip archive, or an Office file of another kind"}


def decode(data: bytes, charset: str | None = None, limit: int = limits.FILE_BYTES) -> str:
    """Return the data as text, unzipping it and detecting its encoding as needed.

    Raises BadInput for data that is empty, binary, or past the limit once unzipped.
    """
    if data.startswith(b"\x1f\x8b"):
        data = _unzip(data, limit)
    if kind := _FORMATS.get(data[:4]):
        raise BadInput(f"it is {kind}: save it as text, CSV or HTML first")
    text = data.decode(_encoding(data, charset), errors="replace")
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


def _encoding(data: bytes, charset: str | None) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:2000]
    for half, encoding in ((head[1::2], "utf-16-le"), (head[::2], "utf-16-be")):
        if half.count(0) > 0.7 * len(half) and head.count(0) < 0.55 * len(head):
            return encoding
    if _is_mostly_utf8(data):
        return "utf-8"
    declared = _DECLARED.search(data[:4096])
    for name in (charset, declared and declared[1].decode()):
        if (known := _codec_name(name)) and not known.startswith("utf"):
            return known
    return _guess_encoding(data)


def _is_mostly_utf8(data: bytes) -> bool:
    """Return whether the data is UTF-8, allowing for a few stray bytes."""
    text = data.decode("utf-8", errors="replace")
    broken = text.count("\ufffd")
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    return broken <= beyond_ascii / 3


def _codec_name(name: str | None) -> str | None:
    try:
        b"a".decode(name or "", errors="replace")
        canonical = codecs.lookup(name or "").name
    except (LookupError, ValueError):
        return None
    return _SUPERSETS.get(canonical, canonical)


def _guess_encoding(data: bytes) -> str:
    # Detectors guess wildly from a few accents. Western text has them one at a time; text in
    # other scripts has long runs of high bytes.
    runs = re.findall(rb"[\x80-\xff]+", data[:1_000_000])
    if sum(map(len, runs)) < 1.5 * len(runs):
        return "cp1252"
    best = charset_normalizer.from_bytes(data[:1_000_000]).best()
    return best.encoding if best else "cp1252"
