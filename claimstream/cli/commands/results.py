"""`verdicts`, `stories`, `watch`, `export` and `webhooks`: the ways to get results out."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from claimstream.addresses import address_to_show
from claimstream.cli import console, remote, render, render_articles
from claimstream.cli.batches import finish_pending
from claimstream.errors import BadInput, require_known, writing
from claimstream.memory.checking import claim_search
from claimstream.memory.evidence import sources, stories
from claimstream.memory.postgres.database import open_database, open_transaction
from claimstream.memory.work import events, webhooks
from claimstream.memory.work.events import OPERATOR
from claimstream.schemas.checks import Event
from claimstream.schemas.fields import storable
from claimstream.schemas.stories import Story
from claimstream.schemas.verdicts import Report, Verdict
from claimstream.settings import Settings
from claimstream.sinks import exports, notifications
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
        pages = claim_search.latest_verdicts(context.database, OPERATOR)
        return [verdict async for page in pages for verdict in page]


async def list_stories(settings: Settings, as_json: bool) -> None:
    found = await _latest_stories(settings)
    for story in found:
        if as_json:
            console.show_json(story.model_dump(mode="json"))
        else:
            console.show(render_articles.story(story))
    if not found:
        log.info("There is no story yet. Add news with `claimstream ingest` or `feeds add`.")


async def _latest_stories(settings: Settings) -> list[Story]:
    if server := remote.chosen(settings):
        return await server.stories()
    async with open_context(settings) as context:
        await finish_pending(context)
        async with context.database.transaction() as connection:
            return await stories.latest(connection)


async def watch(settings: Settings, cursor: int | None, as_json: bool) -> None:
    async with open_database(settings) as database:
        async with database.transaction() as connection:
            start = await events.oldest(connection) if cursor == 0 else cursor
            cursor = await events.resolve(connection, start)
        console.tell("Watching for verdicts. Ctrl-C stops.")
        async for event in events.follow(database, cursor, OPERATOR):
            if as_json:
                console.show_json(event.model_dump(mode="json"))
            else:
                _show(event)


def _show(event: Event) -> None:
    match event.type:
        case "verdict":
            console.show(render.verdict(Verdict.model_validate(event.data)))
        case "report":
            console.show(render_articles.report(Report.model_validate(event.data)))
        case "check.failed":
            console.show(render.failure(str(event.data["error"])))


async def export(settings: Settings, name: str, out: Path | None) -> None:
    require_known([name], [*exports.FORMATS, "training"], "format")
    if name == "training" and out is None:
        raise BadInput("a training set is a folder of files: name it with --out")
    desk = exports.Desk.of(settings)
    async with open_database(settings) as database:
        pages = sources.pages_to_publish(database, claim_search.latest_verdicts(database, OPERATOR))
        if name == "training" and out:
            reviewed = [verdict async for page in pages for verdict in page if verdict.review]
            for file_name, text in exports.training_files(reviewed).items():
                with _output(out / exports.FOLDER / file_name) as file:
                    file.write(text.encode())
            return
        with _output(out) as file:
            async for piece in exports.written(cast(exports.Name, name), pages, desk):
                file.write(piece.encode())


@contextmanager
def _output(path: Path | None) -> Iterator[BinaryIO]:
    if path is None:
        yield sys.stdout.buffer
        return
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            yield file
    console.tell(f"Wrote {path}")


async def add_webhook(settings: Settings, url: str, reports: bool, as_json: bool) -> None:
    shown, is_chat = _url_to_show(url), notifications.is_chat(url)
    if reports and is_chat:
        raise BadInput("a chat or email address gets only alerts: leave out --reports")
    async with open_transaction(settings) as connection:
        webhook_id, secret = await webhooks.add(connection, storable(url), takes_reports=reports)
        if is_chat:
            await webhooks.mark_as_chat(connection, webhook_id)
    if as_json:
        console.show_json({"id": webhook_id, "url": shown, "secret": secret})
    elif is_chat:
        console.show(
            console.plain(f"Added {webhook_id}. `claimstream serve` sends alerts to {shown}")
        )
    else:
        console.show(f"Added {webhook_id}. `claimstream serve` signs its messages with {secret}")


async def list_webhooks(settings: Settings, as_json: bool) -> None:
    async with open_transaction(settings) as connection:
        for webhook in await webhooks.listed(connection, _url_to_show):
            if as_json:
                console.show_json(webhook.model_dump(mode="json"))
            else:
                state = f"{webhook.waiting} waiting · {webhook.error or 'no error'}"
                console.show(console.plain(f"{webhook.url} · id {webhook.id} · {state}"))


async def remove_webhook(settings: Settings, url_or_id: str) -> None:
    async with open_transaction(settings) as connection:
        if not await webhooks.remove(connection, url_or_id):
            raise BadInput("there is no webhook by that name: see `claimstream webhooks list`")
    console.tell("Removed the webhook")


def _url_to_show(url: str) -> str:
    return notifications.shown(url) if notifications.is_chat(url) else address_to_show(url)
