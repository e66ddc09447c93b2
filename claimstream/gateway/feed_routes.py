"""Routes for what the installation reads: feeds, sources and documents."""

from collections.abc import Sequence

from fastapi import APIRouter, HTTPException, Response

from claimstream import limits
from claimstream.context import Context
from claimstream.errors import BadInput
from claimstream.gateway.dependencies import Service
from claimstream.ingestors.decoding import decode
from claimstream.ingestors.feeds import opml, subscriptions
from claimstream.ingestors.feeds.subscriptions import Subscribed
from claimstream.ingestors.media import reading
from claimstream.ingestors.pacing import Crawler
from claimstream.isolation import isolated
from claimstream.memory.evidence import feeds, sources
from claimstream.memory.evidence.feeds import Feed
from claimstream.schemas.desk import FeedKind, FeedRequest, OpmlRequest, Source, SourceSettings

router = APIRouter(prefix="/v1")


@router.get("/feeds")
async def get_feeds(context: Service) -> list[Feed]:
    async with context.database.transaction() as connection:
        return await feeds.subscribed(connection)


@router.post("/feeds", status_code=201)
async def add_feed(request: FeedRequest, context: Service) -> Feed:
    kind: FeedKind = "headlines" if request.headlines else "articles"
    result = await _subscribe([request.url], context, request.transcribe, kind)
    if result.failed:
        raise BadInput(result.failed[0])
    return result.added[0]


@router.post("/feeds/import")
async def import_feeds(request: OpmlRequest, context: Service) -> Subscribed:
    """Subscribe to those of an OPML file's feeds that can be read."""
    listed = await isolated(
        opml.parse_opml, await isolated(decode, request.base64, limit=limits.DOWNLOAD_BYTES)
    )
    if not listed:
        raise BadInput("the file lists no feeds: is it OPML?")
    return await _subscribe([entry.url or "" for entry in listed], context)


@router.post("/feeds/starter")
async def add_starter_feeds(context: Service) -> Subscribed:
    listed = subscriptions.starters(context.settings.languages)
    await subscriptions.set_tiers(context.database, listed)
    return await _subscribe([starter.url for starter in listed], context)


@router.post("/feeds/headlines")
async def follow_headlines(context: Service) -> list[Feed]:
    """Subscribe to GDELT's Article List and a few open outlets, for their headlines only."""
    return await subscriptions.follow_headlines(context.database, context.settings)


@router.post("/feeds/fact-checks")
async def follow_fact_checks(context: Service) -> list[Feed]:
    """Subscribe to Data Commons' feed of earlier fact-checks."""
    return await subscriptions.follow_fact_checks(context.database, context.settings)


@router.get("/feeds.opml")
async def export_feeds(context: Service) -> Response:
    async with context.database.transaction() as connection:
        text = opml.write_opml(await feeds.titles_and_addresses(connection))
    saved_as = {"Content-Disposition": 'attachment; filename="feeds.opml"'}
    return Response(text, 200, saved_as, "text/x-opml")


@router.delete("/feeds/{feed_id}", status_code=204)
async def remove_feed(feed_id: str, context: Service) -> None:
    async with context.database.transaction() as connection:
        if not await feeds.remove(connection, feed_id):
            raise HTTPException(404, "there is no such feed")


@router.get("/sources")
async def get_sources(context: Service) -> list[Source]:
    async with context.database.transaction() as connection:
        return await sources.listed(connection)


@router.put("/sources/{source}")
async def set_source(source: str, wanted: SourceSettings, context: Service) -> Source:
    async with context.database.transaction() as connection:
        return await sources.update(connection, source, wanted)


async def _subscribe(
    addresses: Sequence[str],
    context: Context,
    transcribe: bool | None = None,
    kind: FeedKind = "articles",
) -> Subscribed:
    if transcribe:
        await reading.prepare_speech(context.settings)
    found, failed = await subscriptions.find(addresses, Crawler(context.fetcher), kind)
    added = await subscriptions.subscribe(
        context.database, found, context.settings.poll_seconds, transcribe, kind
    )
    return Subscribed(added=added, failed=failed)
