"""`analyze`, `match` and `lookup`: questions that are answered without a check."""

import asyncio
from contextlib import AsyncExitStack
from pathlib import Path

from claimstream.cli import console, live_search, remote, render
from claimstream.cli.batches import read_batch
from claimstream.errors import BadInput
from claimstream.models.service import Models
from claimstream.processors.claims import fact_checks, wording
from claimstream.rules.lookup import attributes
from claimstream.schemas.checks import Claim, LongClaim
from claimstream.schemas.fields import valid
from claimstream.schemas.lookups import LookupRequest
from claimstream.services.lookup import lookup
from claimstream.settings import Settings
from claimstream.streams.pipeline import open_context
from claimstream.text.language import unreadable


async def analyze(settings: Settings, text: str | None, batch: Path | None, as_json: bool) -> bool:
    rows = await read_batch(text, batch, LongClaim)
    models = Models(settings)

    async def answer(subject: LongClaim) -> tuple[dict[str, object], console.Shown]:
        if reason := unreadable(subject.claim):
            raise BadInput(f"not analysed: {reason}")
        analysis = await wording.analyze(subject.claim, "interactive", models)
        return analysis.model_dump(mode="json"), render.analysis(subject.claim, analysis)

    try:
        return await rows.answer("Analysing", answer, as_json)
    finally:
        await asyncio.to_thread(models.close)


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
                found = await fact_checks.match(
                    subject.claim, subject.claim_date, "interactive", context
                )
            data = [match.model_dump(mode="json") for match in found]
            return {"matches": data}, render.matches(subject.claim, found)

        return await rows.answer("Matching", answer, as_json)


async def look_up(
    settings: Settings, entity: str, attribute: str, as_json: bool, search: bool | None
) -> None:
    request = valid(LookupRequest, {"entity": entity, "attribute": attribute, "search": search})
    attributes.parse(attribute)  # Refuse a bad unit before a database is started.
    if server := remote.chosen(settings):
        found = await server.lookup(request)
    else:
        async with open_context(settings) as context:
            await live_search.offer_once(context)
            found = await lookup(request, context)
    if as_json:
        console.show_json(found.model_dump(mode="json"))
    else:
        console.show(render.lookup(found))
