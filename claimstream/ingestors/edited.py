"""Notes what an outlet has changed in an article, and which flagged claims that mends."""

import asyncio
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from claimstream.identity import source_of
from claimstream.memory.checking import checks, sightings
from claimstream.memory.checking.sightings import Sighting
from claimstream.memory.evidence import edits
from claimstream.memory.postgres.database import Connection
from claimstream.rules.editions.changes import changes, gains_a_note
from claimstream.schemas.documents import Document
from claimstream.schemas.edits import Edit
from claimstream.schemas.verdicts import FLAGGED
from claimstream.text.grammar import on_one_line
from claimstream.text.sentences import Span


async def record(connection: Connection, old: Document, new: Document) -> None:
    latest_id = (await checks.of_document(connection, new.id)).latest_id
    claimed = await sightings.of_check(connection, latest_id) if latest_id else []
    await edits.add(connection, await asyncio.to_thread(list, _edits(old, new, claimed)))
    if gains_a_note(old.text, new.text):
        await edits.note(connection, new.id)


def _edits(old: Document, new: Document, claimed: Sequence[Sighting]) -> Iterator[Edit]:
    before, after = on_one_line(old.text), on_one_line(new.text)
    faults = {said.claim_id: fault for said in claimed if (fault := _fault(said, before))}
    for was, now, is_of_a_fact in changes(old.text, new.text):
        mended = next((name for name, fault in faults.items() if fault.overlaps(was.words)), None)
        if mended or is_of_a_fact:
            faults.pop(mended or "", None)
            yield Edit(
                document_id=new.id,
                source=source_of(new.url),
                edited_at=datetime.now(UTC),
                was=was.sentence.of(before),
                now=now.sentence.of(after) if now else "",
                was_words=was.words.of(before),
                now_words=now.words.of(after) if now else "",
                is_noted=False,
                claim_id=mended,
            )


def _fault(said: Sighting, text: str) -> Span | None:
    """Return where a flagged claim's words at fault stand in its article."""
    finding, start = said.verdict or said.story_finding, text.find(said.text)
    if finding is None or finding.verdict not in FLAGGED or start < 0:
        return None
    fault = finding.correction
    return (Span(fault.start, fault.end) if fault else Span(0, len(said.text))).moved(start)
