"""Checks a draft in the caller's own process, with no database and no server."""

import asyncio
import os
import threading
from collections.abc import Iterable
from functools import cache

from claimstream.models.service import Models
from claimstream.net.fetcher import Fetcher
from claimstream.processors.drafts import reading
from claimstream.processors.drafts.sources import gather, read_given
from claimstream.schemas.checks import Draft
from claimstream.schemas.drafts import SourceLike, as_given, listed_sources
from claimstream.schemas.fields import valid
from claimstream.schemas.verdicts import Report
from claimstream.settings import load_settings

_starting = threading.Lock()


def check_text(
    text: str, sources: SourceLike | Iterable[SourceLike] = (), *, follow_links: bool = False
) -> Report:
    """Check each sentence of a text against the sources alone.

    A source is its text as a `str`, a `Path` to a file of any kind, or a mapping with `text` and
    `title`, or with `url`. With `follow_links`, the pages that the text links to are sources too.

    The first call loads the models, which later calls share, from any thread. Raises BadInput for
    a text or source that cannot be used, FetchError for a `url` that cannot be had, and ModelDown.
    """
    with _starting:
        loop, models = _started()

    async def check() -> Report:
        async with Fetcher(models.settings) as fetcher:
            given = [
                await read_given(os.fspath(one), fetcher)
                if isinstance(one, os.PathLike)
                else as_given(one)
                for one in listed_sources(sources)
            ]
            draft = valid(Draft, {"text": text, "sources": given, "follow_links": follow_links})
            return await reading.read(draft, await gather(draft, draft, fetcher), models)

    running = asyncio.run_coroutine_threadsafe(check(), loop)
    try:
        return running.result()
    finally:
        running.cancel()


@cache
def _started() -> tuple[asyncio.AbstractEventLoop, Models]:
    """The models have a loop of their own, since the caller may be inside one, as a notebook is."""
    models, loop = Models(load_settings()), asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="claimstream", daemon=True).start()
    return loop, models
