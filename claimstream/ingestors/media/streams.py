"""Receives a stream's sound: through its playlist or HLS, and across dropped connections."""

import io
import logging
import os
import re
import time
from array import array
from collections.abc import Generator, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urljoin

import certifi
import httpx
from av.container import InputContainer
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from claimstream import limits
from claimstream.errors import BadInput
from claimstream.ingestors.media import speech
from claimstream.ingestors.pages.markup import web_link
from claimstream.net.fetcher import user_agent
from claimstream.schemas.fields import is_web_url

log = logging.getLogger(__name__)

RETRY_SECONDS = 1.0

_ADDRESS = re.compile(r'^[^#\s][^\r\n]*|(?<=[:,]URI=")[^"]+', re.MULTILINE)
_OPTIONS = {
    "format_whitelist": f"{speech.FORMATS},hls,webvtt",
    # Many segments have no extension. Their contents are held to the formats above instead.
    "extension_picky": "0",
    "http_persistent": "0",
    "http_multiple": "0",
}

PROTOCOLS = "http,https,httpproxy,tcp,tls,crypto,udp,rtp,rtmp,rtmps"
MOST_ENTRIES = 20
MOST_NESTING = 2
NEW_PACKETS = 10
"""After so many new packets, a connection has passed what an earlier one gave."""

_PLAYLIST = re.compile(rb"(?i)(?:\xef\xbb\xbf)?\s*(?:#EXTM3U|\[playlist]|(?:#.*\n\s*)*+https?://)")
_PLS_ENTRY = re.compile(r"(?im)^File\d+\s*=\s*(\S+)")
_M3U_ENTRY = re.compile(r"(?m)^[ \t]*([^#\s].*)")

Packets = Iterator[Any]
"""Packets of sound, with None wherever some may be missing."""


class _Part(io.BytesIO):
    name: str


def opened(url: str, playlist: bytes, client: httpx.Client, idle_seconds: float) -> InputContainer:
    """Open the playlist that came from `url`. Raises BadInput.

    The caller must close the container: left to the garbage collector, it may be freed twice.
    """
    file = _Part(_with_whole_addresses(playlist, url))
    file.name = url
    fetch = partial(_open_part, client, idle_seconds)
    return speech.opened(file, _OPTIONS, format="hls", io_open=fetch, timeout=(None, idle_seconds))


def _open_part(
    client: httpx.Client, idle_seconds: float, url: str, _: int, options: Mapping[str, str]
) -> io.BytesIO:
    """Return a playlist, a key or a segment, as FFmpeg's own protocols would."""
    deadline = time.monotonic() + idle_seconds
    while True:
        try:
            body = _download(client, url.removeprefix("crypto+"), options)
            break
        except httpx.HTTPError as error:
            if not _may_pass(error) or time.monotonic() > deadline:
                raise BadInput(f"a part of it cannot be fetched ({cause_of(error)})") from None
            time.sleep(RETRY_SECONDS)
    if url.startswith("crypto+") and body:
        key, start = bytes.fromhex(options["key"]), bytes.fromhex(options["iv"])
        padded = Cipher(algorithms.AES(key), modes.CBC(start)).decryptor().update(body)
        body = padded[: -padded[-1]]
    return io.BytesIO(body)


def _download(client: httpx.Client, url: str, options: Mapping[str, str]) -> bytes:
    start, end = int(options.get("offset", 0)), int(options.get("end_offset", 0))
    headers = {"Range": f"bytes={start}-{end - 1}"} if end else {}
    body = bytearray()
    with client.stream("GET", url, headers=headers) as response:
        if response.status_code in (404, 410):
            # A live stream's segments expire, and those after it are still worth hearing.
            log.warning("A part of the stream is missing from its server, and is skipped")
            return b""
        for chunk in response.raise_for_status().iter_bytes():
            body += chunk
            if len(body) > limits.FILE_BYTES:
                size = limits.FILE_BYTES // limits.MEGABYTE
                raise BadInput(f"a part of it is larger than {size} MB")
    if body.startswith(b"#EXTM3U"):
        return _with_whole_addresses(bytes(body), str(response.url))
    return bytes(body[start:end] if end and response.status_code != 206 else body)


def _with_whole_addresses(playlist: bytes, url: str) -> bytes:
    """Resolve a playlist's addresses, since FFmpeg is not told where a redirect led."""
    text = playlist.decode("utf-8-sig", errors="replace")
    return _ADDRESS.sub(lambda address: urljoin(url, address[0]), text).encode()


def _may_pass(error: httpx.HTTPError) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.is_server_error
    return not isinstance(error, httpx.UnsupportedProtocol) and not _is_untrusted(error)


def _is_untrusted(error: httpx.HTTPError) -> bool:
    return "CERTIFICATE_VERIFY_FAILED" in str(error)


def cause_of(error: httpx.HTTPError) -> str:
    """Say why a request failed, without its address, which may hold a key."""
    if isinstance(error, httpx.HTTPStatusError):
        return f"the server answered {error.response.status_code} {error.response.reason_phrase}"
    return "its certificate is not trusted" if _is_untrusted(error) else str(error)


class Receiver:
    def __init__(self, idle_seconds: float) -> None:
        self._idle_seconds = idle_seconds
        self._client = httpx.Client(
            headers=user_agent(None), follow_redirects=True, timeout=idle_seconds
        )
        self._heard = array("q")
        """A hash of each packet so far."""
        self._heard_at = time.monotonic()

    def packets(self, url: str, nesting: int = 0) -> Packets:
        """Yield the packets of a stream or a playlist. Raises BadInput."""
        if not is_web_url(url):
            yield from speech.packets_of(self._connect(url))
            return
        self._heard_at = time.monotonic()
        try:
            container = self._connect(url)
        except BadInput:
            found = self._playlist(url) if nesting <= MOST_NESTING else None
            if found is None:
                raise
        else:
            yield from self._reconnecting(url, container)
            return
        url, playlist = found
        if b"#EXT-X-" in playlist:
            with opened(url, playlist, self._client, self._idle_seconds) as container:
                yield from self._new_packets(container)
        else:
            yield from self._each_entry(entries_of(playlist, url), nesting + 1)

    def _connect(self, url: str) -> InputContainer:
        options = {
            "protocol_whitelist": PROTOCOLS,
            "rw_timeout": str(int(self._idle_seconds * 1e6)),
            "tls_verify": "1",
            # FFmpeg's own TLS library looks for authorities only where Red Hat keeps them.
            "ca_file": os.environ.get("SSL_CERT_FILE") or certifi.where(),
        }
        if is_web_url(url):
            options["format_whitelist"] = speech.FORMATS
        return speech.opened(url, options)

    def _playlist(self, url: str) -> tuple[str, bytes] | None:
        """Return the address that `url` leads to and its playlist, or None if it has none."""
        body = b""
        try:
            with self._client.stream("GET", url) as response:
                for chunk in response.raise_for_status().iter_bytes(4_096):
                    body += chunk
                    if len(body) > limits.DOWNLOAD_BYTES or not _PLAYLIST.match(body[:4_096]):
                        return None
        except httpx.HTTPError as error:
            raise BadInput(f"it cannot be played ({cause_of(error)})") from None
        except httpx.InvalidURL:
            return None
        return (str(response.url), body) if body else None

    def _each_entry(self, entries: list[str], nesting: int) -> Packets:
        """Play each entry in turn. Most are mirrors, so one that gives nothing new is no fault."""
        failure: BadInput | None = BadInput("its playlist names no stream")
        first = len(self._heard)
        for entry in entries:
            before = len(self._heard)
            try:
                yield from self.packets(entry, nesting)
                outcome = None
            except BadInput as error:
                outcome = error
            if len(self._heard) > before or before == first:
                failure = outcome
        if failure:
            raise failure

    def _reconnecting(self, url: str, container: InputContainer | None) -> Packets:
        """Yield a stream's packets, and connect again whenever its server hangs up.

        A server that then gives the same sound once more was sending a file, which has ended.
        """
        while True:
            if container:
                before = len(self._heard)
                with container, suppress(BadInput):
                    count = yield from self._new_packets(container)
                    if container.size or (count and len(self._heard) == before):
                        return
            if time.monotonic() - self._heard_at > self._idle_seconds:
                raise BadInput(f"it broke off, and did not return in {self._idle_seconds:g} s")
            time.sleep(RETRY_SECONDS)
            try:
                container = self._connect(url)
            except BadInput:
                container = None

    def _new_packets(self, container: InputContainer) -> Generator[Any, None, int]:
        """Yield the packets that no earlier connection gave, and return how many there were in all.

        A station begins each connection with its last few seconds, and a file with its first.
        """
        earlier, before, count = set(self._heard), len(self._heard), 0
        for count, packet in enumerate(speech.packets_of(container), start=1):
            fingerprint, new = hash(bytes(packet)), len(self._heard) - before
            if new < NEW_PACKETS and fingerprint in earlier:
                if time.monotonic() - self._heard_at > self._idle_seconds:
                    raise BadInput("it only repeats itself")
                continue
            # A connection that began with nothing already heard has left a gap.
            if new == NEW_PACKETS == count - 1 and earlier:
                yield None
            self._heard.append(fingerprint)
            self._heard_at = time.monotonic()
            yield packet
        return count


def entries_of(playlist: bytes, url: str) -> list[str]:
    """Return the web addresses in an M3U or a PLS playlist that came from `url`."""
    text = playlist.decode("utf-8-sig", errors="replace")
    pattern = _PLS_ENTRY if text.lstrip().startswith("[") else _M3U_ENTRY
    links = (web_link(entry, url) for entry in pattern.findall(text))
    return [link for link in links if link][:MOST_ENTRIES]
