"""`ingest --statistics` and `feeds starter --statistics`: add statistical tables."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from claimstream.cli import console
from claimstream.cli.batches import wait_until_indexed
from claimstream.errors import BadInput
from claimstream.ingestors.sources import is_url
from claimstream.ingestors.statistics import sources
from claimstream.memory.evidence import feeds, statistics
from claimstream.memory.postgres.database import open_transaction
from claimstream.net.fetcher import Fetcher
from claimstream.schemas.fields import describe
from claimstream.schemas.statistics import MeasureRead, TableOptions
from claimstream.services import tables
from claimstream.settings import Settings
from claimstream.streams.pipeline import open_context

LISTED_MEASURES = 20
LISTED_PLACES = 3


async def ingest(
    settings: Settings,
    source: str,
    given: Mapping[str, object],
    subscribe: bool,
    replace: bool,
    as_json: bool,
) -> bool:
    try:
        usual = {"url": source} if is_url(source) and not given["url"] else {}
        options = TableOptions.model_validate({**given, **usual})
    except ValidationError as error:
        raise BadInput(describe(error.errors())) from None
    if subscribe and not is_url(source):
        raise BadInput("only a table that is given by its address can be subscribed to")
    async with Fetcher(settings) as fetcher:
        table = await sources.from_source(source, options, fetcher)
    new = tables.Addition(
        table, options, source if is_url(source) else str(Path.cwd() / source), subscribe, replace
    )
    async with open_context(settings) as context:
        async with context.database.transaction() as connection:
            read = await tables.add(connection, new)
        failed = await wait_until_indexed(context, [read.document_id])
    if failed:
        console.complain("the table could not be indexed, and is in the dead letters")
    elif as_json:
        console.show_json(read.model_dump(mode="json"))
    else:
        lines = [line for measure in read.measures[:LISTED_MEASURES] for line in _lines(measure)]
        for line in [*lines, *read.notes[:LISTED_MEASURES]]:
            console.show(console.plain(line))
        console.show(f"{read.series:,} series {read.outcome}, as document {read.document_id}.")
    return not failed


async def add_starters(settings: Settings) -> None:
    listed = sources.starters()
    async with open_transaction(settings) as connection:
        for address, options in listed.items():
            await feeds.add_table(connection, address, options, statistics.id_of(options))
    console.tell(f"Subscribed to {len(listed)} tables, which `claimstream serve` will fetch.")


def _lines(measure: MeasureRead) -> list[str]:
    more = len(measure.places) - LISTED_PLACES
    where = ", ".join(measure.places[:LISTED_PLACES])
    if more > 0:
        where += f" and {more:,} more"
    when = f"{measure.first} to {measure.last}, by {' and '.join(measure.frequencies)}"
    summary = " · ".join([measure.name, measure.unit or "no unit", where or "no place", when])
    return [summary, f"For example: {' · '.join(measure.samples)}"]
