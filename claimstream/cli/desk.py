"""`sources`, `webhooks` and `export`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from claimstream.cli import console
from claimstream.errors import BadInput, require_known, writing
from claimstream.memory.checking import claims
from claimstream.memory.evidence import sources
from claimstream.memory.postgres.database import open_database, open_transaction
from claimstream.memory.work import webhooks
from claimstream.memory.work.events import OPERATOR
from claimstream.schemas.desk import Source, SourceSettings
from claimstream.schemas.fields import is_web_url, storable, valid
from claimstream.settings import Settings
from claimstream.sinks import exports, notifications, training_set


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


async def add_webhook(settings: Settings, url: str, as_json: bool) -> None:
    shown = _shown(url)
    async with open_transaction(settings) as connection:
        webhook_id, secret = await webhooks.add(connection, storable(url))
    if as_json:
        console.show_json({"id": webhook_id, "url": shown, "secret": secret})
    elif not is_web_url(url):
        console.show(
            console.plain(f"Added {webhook_id}. `claimstream serve` sends alerts to {shown}")
        )
    else:
        console.show(f"Added {webhook_id}. `claimstream serve` signs its messages with {secret}")


async def list_webhooks(settings: Settings, as_json: bool) -> None:
    async with open_transaction(settings) as connection:
        for stored in await webhooks.listed(connection):
            one = stored.model_copy(update={"url": _shown(stored.url)})
            if as_json:
                console.show_json(one.model_dump(mode="json"))
            else:
                state = f"{one.waiting} waiting · {one.error or 'no error'}"
                console.show(console.plain(f"{one.url} · id {one.id} · {state}"))


async def remove_webhook(settings: Settings, url_or_id: str) -> None:
    async with open_transaction(settings) as connection:
        if not await webhooks.remove(connection, url_or_id):
            raise BadInput(f"there is no webhook {url_or_id}: see `claimstream webhooks list`")
    console.tell(f"Removed {url_or_id}")


async def export(settings: Settings, name: str, out: Path | None) -> None:
    require_known([name], [*exports.FORMATS, "training"], "format")
    if name == "training" and out is None:
        raise BadInput("a training set is a folder of files: name it with --out")
    desk = exports.Desk.of(settings)
    async with open_database(settings) as database:
        pages = claims.latest_verdicts(database, OPERATOR)
        if name == "training" and out:
            reviewed = [verdict async for page in pages for verdict in page if verdict.review]
            for file_name, text in training_set.files(reviewed).items():
                with _output(out / training_set.FOLDER / file_name) as file:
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


def _shown(url: str) -> str:
    return url if is_web_url(url) else notifications.shown(url)


def _show_source(source: Source, as_json: bool) -> None:
    if as_json:
        console.show_json(source.model_dump())
        return
    notes = [source.tier, f"{source.documents:,} documents", *["watch only"] * source.watch_only]
    console.show(console.plain(" · ".join([source.source, *notes])))
