"""`verdicts`: finishes pending work, then lists each claim's latest verdict."""

import logging

from claimstream.cli import console, remote, render
from claimstream.cli.waiting import finish_pending
from claimstream.memory.checking import claims
from claimstream.memory.work.events import OPERATOR
from claimstream.schemas.verdicts import Verdict
from claimstream.settings import Settings
from claimstream.streams.pipeline import open_context

log = logging.getLogger(__name__)


async def list_verdicts(settings: Settings, as_json: bool) -> None:
    verdicts = await _latest(settings)
    for verdict in verdicts:
        if as_json:
            console.show_json(verdict.model_dump(mode="json"))
        else:
            console.show(render.verdict(verdict))
    if not verdicts:
        log.info("No claim has been checked yet.")


async def _latest(settings: Settings) -> list[Verdict]:
    if server := remote.chosen(settings):
        return await server.verdicts()
    async with open_context(settings) as context:
        await finish_pending(context)
        pages = claims.latest_verdicts(context.database, OPERATOR)
        return [verdict async for page in pages for verdict in page]
