"""`match`: finds earlier fact-checks of a claim."""

from contextlib import AsyncExitStack
from pathlib import Path

from claimstream.cli import console, remote, render
from claimstream.cli.batches import read_batch
from claimstream.processors.shared import matching
from claimstream.schemas.checks import Claim
from claimstream.settings import Settings
from claimstream.streams.pipeline import open_context


async def match(settings: Settings, claim: str | None, batch: Path | None, as_json: bool) -> bool:
    rows = await read_batch(claim, batch, Claim)
    server = remote.chosen(settings)
    async with AsyncExitStack() as stack:
        if not server:
            context = await stack.enter_async_context(open_context(settings))

        async def answer(subject: Claim) -> tuple[dict[str, object], console.Shown]:
            if server:
                found = await server.match(subject)
            else:
                found = await matching.match(
                    subject.claim, subject.claim_date, "interactive", context
                )
            data = [match.model_dump(mode="json") for match in found]
            return {"matches": data}, render.matches(subject.claim, found)

        return await rows.answer("Matching", answer, as_json)
