"""Follows a live source, and gives its captions as they come."""

import asyncio
import io
import sys
import threading
from collections.abc import AsyncGenerator, Callable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from claimstream import isolation, limits
from claimstream.errors import BadInput
from claimstream.ingestors.media import kinds, reading
from claimstream.ingestors.media.captions import CaptionParser
from claimstream.ingestors.media.growing import GrowingFile
from claimstream.ingestors.sources import is_url
from claimstream.schemas.broadcasts import Caption
from claimstream.schemas.fields import is_binary
from claimstream.settings import Settings

STANDARD_INPUT = "-"


class Followed(NamedTuple):
    is_transcribed: Callable[[], bool]
    """Whether a machine is known to write the captions, which may show only as they come."""
    captions: AsyncGenerator[list[Caption], None]


async def follow(source: str, settings: Settings, idle_seconds: float) -> Followed:
    """Open standard input, a growing file or a stream's URL. Raises BadInput or SetupError."""
    if source == STANDARD_INPUT:
        return _followed_captions(io.FileIO(sys.stdin.fileno(), closefd=False))
    path = Path(source)
    try:
        if not is_url(source) and not await asyncio.to_thread(_holds_sound, path, idle_seconds):
            return _followed_captions(await asyncio.to_thread(GrowingFile, path, idle_seconds))
    except OSError as error:
        raise BadInput(str(error.strerror)) from None
    whisper = await reading.prepare_speech(settings)
    audio_source = source if is_url(source) else path
    sentences = isolation.isolated_stream(_in_worker, audio_source, whisper, idle_seconds)
    await anext(sentences)  # A source that cannot be opened is refused before anything is stored.
    return Followed(lambda: True, sentences)


def _holds_sound(path: Path, idle_seconds: float) -> bool:
    suffix = path.suffix.lower()
    if suffix in (".m3u", ".m3u8", ".pls"):
        raise BadInput("it is a playlist: give its web address, or an address that it lists")
    if path.is_fifo():  # Reading a pipe's first bytes would consume them.
        return suffix in kinds.SUFFIXES["recording"]
    with GrowingFile(path, idle_seconds) as file:
        head = file.read(kinds.HEAD_BYTES) or b""
    if not head:
        raise BadInput("it is empty")
    if (kind := kinds.kind_of(head, suffix)) not in (None, "recording"):
        raise BadInput(f"it is a {kind}: use `claimstream check --article`")
    return kind is not None


def _in_worker(*arguments: object) -> None:
    isolation.allow(limits.PAGE_SECONDS)
    import_module(f"{__package__}.live_speech").follow(*arguments)


def _followed_captions(file: io.RawIOBase) -> Followed:
    parser = CaptionParser()
    return Followed(lambda: parser.is_machine_made, _captions(file, parser))


async def _captions(
    file: io.RawIOBase, parser: CaptionParser
) -> AsyncGenerator[list[Caption], None]:
    """Yield batches of the captions that have arrived since the previous batch."""
    waiting: asyncio.Queue[Caption | Exception | None] = asyncio.Queue()
    loop = asyncio.get_running_loop()

    def tell(item: Caption | Exception | None) -> None:
        loop.call_soon_threadsafe(waiting.put_nowait, item)

    # The thread is a daemon, since nothing can interrupt a read of standard input.
    threading.Thread(target=_read_lines, args=(file, parser, tell), daemon=True).start()
    while True:
        batch = [await waiting.get()]
        while not waiting.empty() and len(batch) < limits.CAPTIONS_AT_ONCE:
            batch.append(waiting.get_nowait())
        yield [item for item in batch if isinstance(item, Caption)]
        if isinstance(batch[-1], Exception):
            raise batch[-1]
        if batch[-1] is None:
            return


def _read_lines(
    file: io.RawIOBase, parser: CaptionParser, tell: Callable[[Caption | Exception | None], None]
) -> None:
    try:
        with io.TextIOWrapper(io.BufferedReader(file), "utf-8-sig", errors="replace") as lines:
            while line := lines.readline(limits.CAPTION_CHARACTERS):
                if is_binary(line):
                    raise BadInput("it is binary data, and not captions in UTF-8")
                for caption in parser.read(line):
                    tell(caption)
        for caption in parser.finish():
            tell(caption)
        tell(None)
    except (BadInput, OSError, ValueError) as error:
        tell(BadInput(str(error)))
