"""`webhooks`: manages the addresses that `serve` posts verdicts and alerts to."""

from claimstream.addresses import address_to_show
from claimstream.cli import console
from claimstream.errors import BadInput
from claimstream.memory.postgres.database import open_transaction
from claimstream.memory.work import webhooks
from claimstream.schemas.fields import storable
from claimstream.settings import Settings
from claimstream.sinks import notifications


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
