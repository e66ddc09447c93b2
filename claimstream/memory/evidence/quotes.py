"""Every place where a document's words are kept apart from it, and their removal.

Nothing indexes what an old revision or event quoted, so each of these columns is read whole.
"""

import json
import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from psycopg.rows import DictRow
from psycopg.types.json import Jsonb

from claimstream.identity import fact_check_id
from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.memory.work import outbox
from claimstream.rules.redaction import Erased, redacted
from claimstream.schemas import topics
from claimstream.schemas.verdicts import Verdict

AT_ONCE = 200


class Column(NamedTuple):
    table: str
    name: str
    key: str = "id"
    """The column that says what a changed row is about."""
    is_bytes: bool = False
    rows: str = "true"


COLUMNS = (
    Column("claims", "dossier"),
    Column("claims", "llm_votes"),
    Column("claims", "research"),
    Column("verdicts", "verdict", "claim_id"),
    Column("checks", "report"),
    Column("checks", "preview"),
    Column("checks", "notes"),
    Column("comparisons", "result"),
    Column("sightings", "verdict", "check_id"),
    Column("sightings", "story_finding", "check_id"),
    Column("sightings", "awaiting_llms", "check_id"),
    Column("broadcast_lines", "fact_checks", "broadcast_id"),
    Column("events", "data", "check_id"),
    Column("deliveries", "body", "claim_id", is_bytes=True),
    # A letter from a public topic is a stranger's, and may have any shape.
    Column("dead_letters", "payload", is_bytes=True, rows="not topic ^@ 'claimstream.'"),
    Column("outbox", "payload", "key", is_bytes=True),
)


async def redact(connection: Connection, erased: Erased) -> dict[str, set[str]]:
    """Take the documents' words out of every column, and return the changed rows' keys by table."""
    changed: dict[str, set[str]] = {column.table: set() for column in COLUMNS}
    for column in COLUMNS:
        changed[column.table] |= await _redact(connection, column, erased)
    await connection.execute(
        """update reviews set known = array(select key from unnest(known) key
                                            where not key ^@ any(%(openings)s))
           where exists (select from unnest(known) key where key ^@ any(%(openings)s))""",
        {"openings": [f"{fact_check_id(name)} " for name in erased.ids]},
    )
    await _announce(connection, changed["verdicts"])
    return changed


async def _announce(connection: Connection, claim_ids: Collection[str]) -> None:
    """Put the public claims' latest verdicts on the compacted topic, in place of the old."""
    rows = await fetch_all(
        connection,
        """select id, verdict from claims
           join verdicts on claim_id = id and verdicts.revision = claims.revision
           where id = any(%s) and not private""",
        [list(claim_ids)],
    )
    await outbox.put(
        connection,
        [
            outbox.Message.public(topics.LATEST_VERDICTS, row["id"], Verdict(**row["verdict"]))
            for row in rows
        ],
    )


async def _redact(connection: Connection, column: Column, erased: Erased) -> set[str]:
    table, name, key, is_bytes, wanted = column
    written, patterns = name if is_bytes else f"{name}::text", _patterns(erased)
    keys: set[str] = set()
    async with connection.cursor("quotes") as found:
        await found.execute(
            f"""select ctid::text as row, {key} as key, {name} as value from {table}
                where {wanted} and {written} like any(%s) for update""",
            [[pattern.encode() for pattern in patterns] if is_bytes else patterns],
        )
        while rows := await found.fetchmany(AT_ONCE):
            changes = _changes(rows, erased, is_bytes=is_bytes)
            query = f"update {table} set {name} = %(value)s where ctid = %(row)s::tid"
            await connection.cursor().executemany(query, changes)
            keys.update(change["key"] for change in changes)
    return keys


def _patterns(erased: Erased) -> list[str]:
    """Return LIKE patterns, one of which any JSON that has something to take out matches."""
    whole = [*erased.ids, *map(fact_check_id, erased.ids), *erased.urls, *erased.wordings]
    written = set()
    for as_ascii in (False, True):
        written |= {json.dumps(text, ensure_ascii=as_ascii) for text in whole}
        written |= {json.dumps(f"“{name}”", ensure_ascii=as_ascii)[1:-1] for name in erased.names}
    return ["%" + re.sub(r"[\\%_]", r"\\\g<0>", text) + "%" for text in written]


def _changes(rows: Sequence[DictRow], erased: Erased, *, is_bytes: bool) -> list[DictRow]:
    changes = []
    for row in rows:
        old = _decoded(row["value"]) if is_bytes else row["value"]
        if (new := redacted(old, erased)) != old:
            changes.append(row | {"value": json.dumps(new).encode() if is_bytes else Jsonb(new)})
    return changes


def _decoded(payload: bytes) -> Any:
    """Return a message's JSON, or None for a dead letter that is not JSON."""
    try:
        return json.loads(payload)
    except ValueError:
        return None
