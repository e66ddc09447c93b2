"""`analyze`: rates the wording of a text, without evidence or a database."""

import asyncio
from pathlib import Path

from claimstream.cli import console, render
from claimstream.cli.batches import read_batch
from claimstream.errors import BadInput
from claimstream.models.service import Models
from claimstream.processors.shared import wording
from claimstream.schemas.checks import LongClaim
from claimstream.settings import Settings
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
