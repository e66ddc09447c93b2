"""`listen`: checks the claims in live speech or captions."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol
from urllib.parse import urlsplit

from claimstream.cli import console, remote, render
from claimstream.concurrency import alongside, every
from claimstream.context import Context
from claimstream.errors import BadInput
from claimstream.ingestors.media import following
from claimstream.ingestors.pages.markup import as_title
from claimstream.ingestors.sources import errors_naming, is_url
from claimstream.memory.checking import broadcasts
from claimstream.schemas.broadcasts import (
    Broadcast,
    BroadcastRequest,
    Captions,
    SpokenLine,
    Transcript,
)
from claimstream.schemas.fields import is_web_url
from claimstream.services.broadcasts import add_captions
from claimstream.settings import Settings
from claimstream.streams.pipeline import open_context, run_stages_if_leader

POLL_SECONDS = 0.25
LINES_AT_ONCE = 200
HEARTBEAT_SECONDS = 5
GONE_SECONDS = 20
"""The installation ends the broadcast when it has had no heartbeat for so long."""


class Installation(Protocol):
    """What `listen` needs of an installation, whether a remote server or the local one."""

    async def start_broadcast(self, wanted: BroadcastRequest) -> Broadcast: ...
    async def send_captions(self, broadcast_id: str, given: Captions) -> None: ...
    async def transcript(self, broadcast_id: str, after: int) -> Transcript | None: ...


@dataclass(frozen=True)
class _Local:
    context: Context

    async def start_broadcast(self, wanted: BroadcastRequest) -> Broadcast:
        async with self.context.database.transaction() as connection:
            return await broadcasts.add(connection, wanted)

    async def send_captions(self, broadcast_id: str, given: Captions) -> None:
        await add_captions(broadcast_id, given, self.context)

    async def transcript(self, broadcast_id: str, after: int) -> Transcript | None:
        async with self.context.database.transaction() as connection:
            return await broadcasts.transcript(connection, broadcast_id, after, LINES_AT_ONCE)


async def listen(
    settings: Settings, source: str, title: str | None, idle_seconds: float, as_json: bool
) -> bool:
    name = "standard input" if source == following.STANDARD_INPUT else source
    with errors_naming(name):
        followed = await following.follow(source, settings, idle_seconds)
    wanted = BroadcastRequest(
        title=as_title(title or _title_of(source)),
        # Leave out an address that may hold a password or a key, since verdicts show it.
        url=source if is_web_url(source) and not {"@", "?"} & set(source) else None,
        transcribed=followed.is_transcribed(),
        idle_seconds=GONE_SECONDS,
    )
    async with _installation(settings) as installation, aclosing(followed.captions):
        broadcast_id = (await installation.start_broadcast(wanted)).broadcast_id
        console.tell(f"Listening. The desk shows it at #/live/{broadcast_id}. Ctrl-C stops.")
        all_sent = asyncio.Event()
        show = partial(_show, installation, broadcast_id, all_sent, as_json)
        async with alongside(show) as (showing,):
            is_whole = await _send(followed, name, installation, broadcast_id)
            all_sent.set()
            await showing
    return is_whole


async def _send(
    followed: following.Followed, name: str, installation: Installation, broadcast_id: str
) -> bool:
    """Send the captions as they come, end the broadcast, and return whether all could be read."""
    send = partial(installation.send_captions, broadcast_id)
    try:
        async with alongside(partial(every, HEARTBEAT_SECONDS, partial(send, Captions()))):
            with errors_naming(name):
                async for batch in followed.captions:
                    await send(Captions(captions=batch, transcribed=followed.is_transcribed()))
    except BadInput as error:
        # The captions that were read before the error still get their verdicts.
        console.complain(str(error))
        return False
    finally:
        await send(Captions(ended=True))
    return True


def _title_of(source: str) -> str:
    if source == following.STANDARD_INPUT:
        return "Captions"
    return (urlsplit(source).hostname or "") if is_url(source) else Path(source).stem


@asynccontextmanager
async def _installation(settings: Settings) -> AsyncIterator[Installation]:
    if server := remote.chosen(settings):
        yield server
        return
    async with open_context(settings) as context, run_stages_if_leader(context):
        yield _Local(context)


async def _show(
    installation: Installation, broadcast_id: str, all_sent: asyncio.Event, as_json: bool
) -> None:
    """Print lines and verdicts until all captions are sent and each claim has its verdict."""
    settled = 0
    shown: set[tuple[int, str]] = set()
    while True:
        is_complete = all_sent.is_set()
        transcript = await installation.transcript(broadcast_id, settled)
        if transcript is None:
            raise BadInput("the broadcast has been deleted")
        if is_complete and not transcript.lines:
            return
        for line in transcript.lines:
            for part in _parts(line):
                if (line.number, part) not in shown:
                    shown.add((line.number, part))
                    _show_part(line, part, as_json)
            if line.number == settled + 1 and not line.is_checking:
                settled = line.number
        await asyncio.sleep(POLL_SECONDS)


def _parts(line: SpokenLine) -> list[str]:
    known = {
        "words": True,
        "repeat": line.fact_checks,
        "verdict": line.verdict,
        "error": line.error,
    }
    return [part for part, value in known.items() if value]


def _show_part(line: SpokenLine, part: str, as_json: bool) -> None:
    if part == "error":
        console.complain(f"“{line.text}” could not be checked: {line.error}")
    elif part == "verdict" and line.verdict:
        if as_json:
            console.show_json(line.verdict.model_dump(mode="json"))
        else:
            console.show(render.verdict(line.verdict))
    elif not as_json:
        console.show(render.repeat(line) if part == "repeat" else render.spoken(line))
