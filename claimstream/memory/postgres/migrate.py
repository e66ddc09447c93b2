"""Applies the numbered files in migrations/, and the steps that SQL cannot express."""

import json
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from psycopg import AsyncConnection, sql
from psycopg.rows import DictRow

from claimstream.addresses import address_to_show, without_credentials
from claimstream.errors import SetupError

_ADDRESSES = ("documents.url", "broadcasts.url")
_MESSAGES = ("checks.error", "dead_letters.error")
_JSON = (
    "checks.article", "checks.report", "checks.preview", "claims.dossier", "claims.research",
    "claims.hearing", "sightings.verdict", "sightings.docket", "sightings.story_finding",
    "verdicts.verdict", "events.data", "comparisons.result", "counterparts.found",
    "broadcast_lines.fact_checks",
)  # fmt: skip
_ENCODED_JSON = ("outbox.payload", "deliveries.body", "dead_letters.payload")
_ROWS_AT_ONCE = 200

RESTORED = "restored"
"""A marker table that `restore` creates before it begins.

When `migrate` finds it, it gives the restored database a new installation id. That happens at the
next opening even if `restore` was killed before it could migrate.
"""

_AFTER_RESTORE = f"""
    -- The original may still be running, on the same broker.
    update installation set id = left(md5(gen_random_uuid()::text), 12), runner = null;
    -- Clients hold cursors from after the backup, which must not come to mean other events.
    update event_log set last = last + 1000000000, pruned = last + 1000000000;
    drop table {RESTORED}"""


async def remove_credentials(connection: AsyncConnection[DictRow]) -> None:
    for names, kind, shown in (
        (_ADDRESSES, "text", address_to_show),
        (_MESSAGES, "text", without_credentials),
        (_JSON, "jsonb", _in_json),
        (_ENCODED_JSON, "bytea", _in_json),
    ):
        for name in names:
            await _rewrite(connection, name, kind, shown)


async def _rewrite(
    connection: AsyncConnection[DictRow], name: str, kind: str, shown: Callable[[str], str]
) -> None:
    table, column = map(sql.Identifier, name.split("."))
    is_bytes = kind == "bytea"
    value = column if is_bytes else sql.SQL("{}::text").format(column)
    select = sql.SQL("select ctid, {0} as value from {1} where position('://' in {0}) > 0")
    update = sql.SQL("update {} set {} = %s::{} where ctid = %s::tid")
    async with connection.cursor("addresses") as rows:
        rows.itersize = _ROWS_AT_ONCE
        await rows.execute(select.format(value, table))
        async for row in rows:
            old = row["value"].decode(errors="replace") if is_bytes else row["value"]
            if (new := shown(old)) != old:
                await connection.execute(
                    update.format(table, column, sql.Identifier(kind)),
                    [new.encode() if is_bytes else new, row["ctid"]],
                )


def _in_json(text: str) -> str:
    """Rewrite the fields that hold addresses. Texts and quotes stay as they were written."""
    try:
        shown = json.loads(text, object_hook=_in_object)
    except (ValueError, RecursionError):  # A dead letter may be anything.
        return text
    return text if shown == json.loads(text) else json.dumps(shown)


def _in_object(fields: dict[str, Any]) -> dict[str, Any]:
    is_yet_to_be_fetched = fields.get("text", "") is None
    if isinstance(url := fields.get("url"), str) and not is_yet_to_be_fetched:
        fields["url"] = address_to_show(url)
    if isinstance(urls := fields.get("urls"), list):
        fields["urls"] = [address_to_show(str(url)) for url in urls]
    if isinstance(error := fields.get("error"), str):
        fields["error"] = without_credentials(error)
    return fields


_AFTER = {20: remove_credentials}
"""Steps that SQL cannot express, each under the version that it follows."""


def migrations() -> dict[int, bytes]:
    folder = files("claimstream.memory") / "migrations"
    scripts = [script for script in folder.iterdir() if script.name.endswith(".sql")]
    return {int(script.name.partition("_")[0]): script.read_bytes() for script in scripts}


async def migrate(connection: AsyncConnection[DictRow]) -> str:
    """Bring the schema up to date in one transaction, and return the installation's id."""
    known = migrations()
    async with connection.transaction():
        await connection.execute("select pg_advisory_xact_lock(hashtext('claimstream migrate'))")
        await connection.execute(
            """create table if not exists migrations (
                   version integer primary key, applied_at timestamptz not null default now())"""
        )
        rows = await connection.execute("select version from migrations")
        applied = {row["version"] async for row in rows}
        if applied - known.keys():
            raise SetupError(
                f"the database has schema version {max(applied)}, and this claimstream knows "
                f"versions up to {max(known)}: upgrade claimstream"
            )
        for version in sorted(known.keys() - applied):
            await connection.execute(known[version])
            if version in _AFTER:
                await _AFTER[version](connection)
            await connection.execute("insert into migrations values (%s)", [version])
        marked = await connection.execute("select where to_regclass(%s) is not null", [RESTORED])
        if marked.rowcount:
            await connection.execute(_AFTER_RESTORE)
        (installation,) = await (await connection.execute("select id from installation")).fetchall()
    return str(installation["id"])
