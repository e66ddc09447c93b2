"""Webhooks, and the messages that each has yet to take."""

import json
import secrets
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel

from claimstream.identity import digest
from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.schemas.desk import Webhook
from claimstream.schemas.fields import is_web_url, storable
from claimstream.schemas.verdicts import Report

LEASE_SECONDS = 60


@dataclass(frozen=True)
class Delivery:
    id: int
    webhook_id: str
    url: str
    is_chat: bool
    secret: str
    message_id: str
    body: bytes
    attempts: int
    failures: int


async def add(connection: Connection, url: str, *, takes_reports: bool = False) -> tuple[str, str]:
    """Add a webhook and return its id and secret. Adding it again re-enables it, and keeps both."""
    secret = "whsec_" + b64encode(secrets.token_bytes(24)).decode()
    row = await fetch_one(
        connection,
        """insert into webhooks (id, url, is_chat, secret, takes_reports)
           values (%s, %s, %s, %s, %s)
           on conflict (id) do update
           set next_attempt_at = now(), gone = false, takes_reports = excluded.takes_reports
           returning id, secret""",
        [digest("webhook", url)[:12], url, not is_web_url(url), secret, takes_reports],
    )
    return row["id"], row["secret"]


async def mark_as_chat(connection: Connection, webhook_id: str) -> None:
    """Send the webhook only alerts from now on, and drop the verdicts that wait for it."""
    await connection.execute("update webhooks set is_chat = true where id = %s", [webhook_id])
    query = "delete from deliveries where webhook_id = %s and starts_with(message_id, 'verdict-')"
    await connection.execute(query, [webhook_id])


async def remove(connection: Connection, url_or_id: str) -> bool:
    query = "delete from webhooks where %s in (id, url)"
    return (await connection.execute(query, [storable(url_or_id)])).rowcount > 0


async def listed(connection: Connection, shown: Callable[[str], str]) -> list[Webhook]:
    """`shown` gives an address without its secrets."""
    rows = await fetch_all(
        connection,
        """select id, url, error, last_success_at,
                  (select count(*) from deliveries where webhook_id = webhooks.id) as waiting
           from webhooks order by added_at""",
    )
    return [Webhook(**row | {"url": shown(row["url"])}) for row in rows]


async def queue(
    connection: Connection,
    kind: Literal["verdict", "alert"],
    key: str,
    claim_id: str,
    data: BaseModel,
) -> None:
    """Queue a message for every enabled webhook that takes its kind."""
    await connection.execute(
        """insert into deliveries (webhook_id, message_id, claim_id, body)
           select id, %s, %s, %s from webhooks where not gone and (not is_chat or %s)""",
        [f"{kind}-{key}", claim_id, _body(kind, data), kind == "alert"],
    )


async def queue_report(connection: Connection, check_id: str, report: Report) -> None:
    await connection.execute(
        """insert into deliveries (webhook_id, message_id, check_id, body)
           select id, %s, %s, %s from webhooks where takes_reports and not gone""",
        [f"report-{digest(check_id, report.model_dump_json())}", check_id, _body("report", report)],
    )


def _body(kind: str, data: BaseModel) -> bytes:
    now = datetime.now(UTC).isoformat()
    message = {"type": kind, "timestamp": now, "data": data.model_dump(mode="json")}
    return json.dumps(message).encode()


async def lease(connection: Connection) -> list[str]:
    """Take the webhooks that have a message due. Other senders skip them for a while."""
    rows = await fetch_all(
        connection,
        """update webhooks set next_attempt_at = now() + make_interval(secs => %s)
           where next_attempt_at <= now() and not gone and exists (
               select from deliveries
               where webhook_id = webhooks.id and deliveries.next_attempt_at <= now())
           returning id""",
        [LEASE_SECONDS],
    )
    return [row["id"] for row in rows]


async def next_for(connection: Connection, webhook_id: str) -> Delivery | None:
    """Return the webhook's next due message and renew its lease, or release it and return None."""
    rows = await fetch_all(
        connection,
        """select deliveries.id, webhook_id, url, is_chat, secret, message_id, body, attempts,
                  failures
           from deliveries join webhooks on webhooks.id = webhook_id
           where webhook_id = %s and deliveries.next_attempt_at <= now()
             -- A claim's messages keep their order, and so do a check's reports.
             and not exists (select from deliveries earlier
                             where earlier.webhook_id = webhooks.id and earlier.id < deliveries.id
                               and (earlier.claim_id = deliveries.claim_id
                                    or earlier.check_id = deliveries.check_id))
           order by deliveries.id limit 1""",
        [webhook_id],
    )
    await connection.execute(
        "update webhooks set next_attempt_at = now() + make_interval(secs => %s) where id = %s",
        [LEASE_SECONDS if rows else 0, webhook_id],
    )
    return Delivery(**rows[0]) if rows else None


async def record_success(connection: Connection, delivery: Delivery) -> None:
    await connection.execute("delete from deliveries where id = %s", [delivery.id])
    await connection.execute(
        "update webhooks set failures = 0, error = null, last_success_at = now() where id = %s",
        [delivery.webhook_id],
    )


async def disable(connection: Connection, webhook_id: str, error: str) -> None:
    """Stop sending to a webhook. Its waiting messages are kept, in case it is added again."""
    why = storable(f"disabled, since {error}")
    query = "update webhooks set gone = true, error = %s where id = %s"
    await connection.execute(query, [why, webhook_id])


async def record_failure(
    connection: Connection, delivery: Delivery, error: str, pause: float, retry_in: float
) -> None:
    """Record a failed delivery. The webhook waits `pause` seconds, and this message `retry_in`."""
    await connection.execute(
        """update deliveries
           set attempts = attempts + 1, next_attempt_at = now() + make_interval(secs => %s)
           where id = %s""",
        [retry_in, delivery.id],
    )
    await connection.execute(
        """update webhooks
           set failures = failures + 1, error = %s,
               next_attempt_at = now() + make_interval(secs => %s)
           where id = %s""",
        [storable(error), pause, delivery.webhook_id],
    )
