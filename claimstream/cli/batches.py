"""Commands' work in bulk: the rows of a file, their lane, and the wait until they are done."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from claimstream.cli import console
from claimstream.context import Context
from claimstream.errors import BadInput
from claimstream.ingestors.rows.records import Row, read_claims
from claimstream.ingestors.sources import read_text
from claimstream.memory.evidence import documents
from claimstream.memory.postgres import installation
from claimstream.memory.postgres.database import Connection
from claimstream.schemas.checks import Claim
from claimstream.schemas.fields import valid
from claimstream.schemas.tasks import Lane
from claimstream.streams.chores import recover
from claimstream.streams.pipeline import run_stages_if_leader
from claimstream.streams.topology import TOPOLOGY

Kind = TypeVar("Kind", bound=Claim)

BULK = 20
"""More items than this would hold up other people in the interactive lane."""


@dataclass(frozen=True)
class Batch(Generic[Kind]):
    path: Path | None
    rows: list[Row[Kind]]

    async def answer(
        self,
        label: str,
        answer: Callable[[Kind], Awaitable[tuple[Mapping[str, object], console.Shown]]],
        as_json: bool,
    ) -> bool:
        """Print each answer in the file's order, and return whether every row had one."""
        succeeded = True
        # A bar would be drawn over results that go to the same terminal.
        with console.progress(label, len(self.rows), bar=not console.is_terminal()) as report:
            for done, row in enumerate(self.rows, start=1):
                try:
                    if row.value is None:
                        raise BadInput(str(row.problem))
                    data, shown = await answer(row.value)
                except BadInput as error:
                    succeeded = False
                    self._refuse(row, str(error), as_json)
                else:
                    self._show(row, data, shown, as_json)
                report(done)
        return succeeded

    def _show(
        self, row: Row[Kind], data: Mapping[str, object], shown: console.Shown, as_json: bool
    ) -> None:
        if as_json:
            console.show_json({"id": row.id, **data} if self.path else data)
        else:
            console.show(shown)

    def _refuse(self, row: Row[Kind], problem: str, as_json: bool) -> None:
        if self.path is None:
            raise BadInput(problem)
        console.complain(f"{self.path}, {row.place}: {problem}")
        if as_json:
            console.show_json({"id": row.id, "error": f"{row.place}: {problem}"})


async def read_batch(text: str | None, path: Path | None, kind: type[Kind]) -> Batch[Kind]:
    """Return the rows of the file at `path`, or else a batch that holds only `text`."""
    if path is None:
        return Batch(None, [Row("", value=valid(kind, {"claim": text or ""}))])
    content = await asyncio.to_thread(read_text, path)
    try:
        return Batch(path, read_claims(content, kind))
    except BadInput as error:
        raise BadInput(f"cannot read {path}: {error}") from None


def lane_for(count: int) -> Lane:
    return "background" if count > BULK else "interactive"


async def wait_for_all(
    context: Context, label: str, count: Callable[[Connection], Awaitable[int]]
) -> None:
    """Show progress, and help with the work, until the count of what remains is zero."""

    async def remaining() -> int:
        async with context.database.transaction() as connection:
            return await count(connection)

    total = await remaining()
    if not total:
        return
    async with run_stages_if_leader(context):
        with console.progress(label, total) as report_progress:
            while left := await remaining():
                report_progress(max(0, total - left))
                await asyncio.sleep(0.25)


async def finish_pending(context: Context) -> None:
    await recover(context, TOPOLOGY)
    await wait_for_all(context, "Finishing pending work", installation.pending)


async def wait_until_indexed(context: Context, ids: list[str]) -> int:
    """Wait until none of the documents is pending, and return how many could not be indexed."""

    async def pending(connection: Connection) -> int:
        return await documents.count(connection, ids, "pending")

    await wait_for_all(context, "Indexing", pending)
    async with context.database.transaction() as connection:
        return await documents.count(connection, ids, "failed")
