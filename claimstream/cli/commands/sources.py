"""`sources`: lists and sets how far each source counts as evidence."""

from claimstream.cli import console
from claimstream.memory.evidence import sources
from claimstream.memory.postgres.database import open_transaction
from claimstream.schemas.desk import Source, SourceSettings
from claimstream.schemas.fields import valid
from claimstream.settings import Settings


async def list_sources(settings: Settings, as_json: bool) -> None:
    async with open_transaction(settings) as connection:
        for source in await sources.listed(connection):
            _show_source(source, as_json)


async def set_source(
    settings: Settings, name: str, tier: str | None, watch_only: bool | None, as_json: bool
) -> None:
    wanted = valid(SourceSettings, {"tier": tier, "watch_only": watch_only})
    async with open_transaction(settings) as connection:
        _show_source(await sources.update(connection, name, wanted), as_json)


def _show_source(source: Source, as_json: bool) -> None:
    if as_json:
        console.show_json(source.model_dump())
        return
    notes = [source.tier, f"{source.documents:,} documents"]
    if source.watch_only:
        notes.append("watch only")
    console.show(console.plain(" · ".join([source.source, *notes])))
