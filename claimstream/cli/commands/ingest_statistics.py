"""`ingest --statistics` and `feeds starter --statistics`: add statistical tables."""

from pydantic import ValidationError

from claimstream.cli import console
from claimstream.cli.waiting import wait_until_indexed
from claimstream.errors import BadInput
from claimstream.ingestors.sources import is_url
from claimstream.ingestors.statistics import sources
from claimstream.memory.evidence import feeds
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
    settings: Settings, source: str, given: dict[str, str | None], subscribe: bool, as_json: bool
) -> bool:
    try:
        usual = {"url": source} if is_url(source) and not given["url"] else {}
        options = TableOptions.model_validate(given | usual)
    except ValidationError as error:
        raise BadInput(describe(error.errors())) from None
    follow = sources.to_follow(source) if subscribe else None
    async with Fetcher(settings) as fetcher:
        table = await sources.from_source(source, options, fetcher)
    async with open_context(settings) as context:
        async with context.database.transaction() as connection:
            read = await tables.add(connection, table, options, follow)
        failed = await wait_until_indexed(context, [read.document_id])
    if failed:
        console.complain("the table could not be indexed, and is in the dead letters")
    elif as_json:
        console.show_json(read.model_dump(mode="json"))
    else:
        for line in [*map(_line, read.measures[:LISTED_MEASURES]), *read.notes[:LISTED_MEASURES]]:
            console.show(console.plain(line))
        outcome = "added" if read.changed else "unchanged"
        console.show(f"{read.series:,} series {outcome}, as document {read.document_id}.")
    return not failed


async def add_starters(settings: Settings) -> None:
    listed = sources.starters()
    async with open_transaction(settings) as connection:
        for address, options in listed.items():
            await feeds.add_table(connection, address, options)
    console.tell(f"Subscribed to {len(listed)} tables, which `claimstream serve` will fetch.")


def _line(measure: MeasureRead) -> str:
    more = len(measure.places) - LISTED_PLACES
    where = ", ".join(measure.places[:LISTED_PLACES])
    if more > 0:
        where += f" and {more:,} more"
    when = f"{measure.first} to {measure.last}, by {' and '.join(measure.frequencies)}"
    return " · ".join([measure.name, measure.unit or "no unit", where or "no place", when])
