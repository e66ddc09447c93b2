"""Statistical tables: their measures, which are found as passages, and their series."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import count
from typing import Any

from psycopg.types.json import Jsonb

from claimstream.addresses import address_to_show
from claimstream.identity import digest, normalise, page_key
from claimstream.memory.evidence import documents
from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.rules.statistics.series import Measure, Period, Place, Series, Table, Unit
from claimstream.schemas.documents import Document
from claimstream.schemas.statistics import TableOptions
from claimstream.schemas.tasks import Lane

_IN_ORDER = """from measures join series on measure_id = measures.id
    join documents on documents.id = document_id
    where document_id = %s and state != 'withdrawn' order by measures.id, place_name, place"""


@dataclass(frozen=True)
class StoredTable:
    id: str
    is_withdrawn: bool
    origin: str | None
    measures: list[Measure]


def id_of(options: TableOptions) -> str:
    """Return the id of the first table with this title and page."""
    return digest("table", normalise(options.title), page_key(options.url))


def origin_of(source: str, options: TableOptions) -> str:
    return digest(source, options.sheet)


def _as_shown(options: TableOptions) -> TableOptions:
    return TableOptions(title=options.title, url=options.url and address_to_show(options.url))


async def free_id(connection: Connection, options: TableOptions) -> str:
    """Return an id that no table has, and that no subscription is about to fill."""
    query = "select id from documents where shelf = 'statistics' union select table_id from feeds"
    first, taken = (
        id_of(_as_shown(options)),
        {row["id"] for row in await fetch_all(connection, query)},
    )
    ids = (digest(first, str(number)) if number else first for number in count())
    return next(table_id for table_id in ids if table_id not in taken)


async def namesakes(connection: Connection, options: TableOptions) -> list[StoredTable]:
    """Return the tables with this title and page. Until the transaction ends, no other is added."""
    await connection.execute("select pg_advisory_xact_lock(hashtext('claimstream tables'))")
    query = "select id, title, url, state from documents where shelf = 'statistics' order by id"
    name = normalise(options.title), page_key(_as_shown(options).url)
    return [
        await _stored(connection, row)
        for row in await fetch_all(connection, query)
        if (normalise(row["title"]), page_key(row["url"])) == name
    ]


async def _stored(connection: Connection, document: dict[str, Any]) -> StoredTable:
    rows = await fetch_all(
        connection,
        """select measures.*, jsonb_agg(series) as series
           from measures join series on measure_id = id where document_id = %s group by id""",
        [document["id"]],
    )
    measures = [
        replace(_measure(row | document), series=list(map(_series, row["series"]))) for row in rows
    ]
    origin = rows[0]["origin"] if rows else None
    return StoredTable(document["id"], document["state"] == "withdrawn", origin, measures)


async def save(
    connection: Connection,
    table_id: str,
    table: Table,
    options: TableOptions,
    source: str,
    lane: Lane,
) -> bool:
    """Store a table that was read from `source`, and return whether it is new or changed.

    If it has changed, the claims that rest on it are checked again.
    """
    content, origin = digest(repr(table.measures)), origin_of(source, options)
    document = Document(
        id=table_id,
        title=options.title,
        url=_as_shown(options).url,
        text="\n".join(measure.line for measure in table.measures),
        shelf="statistics",
        credit=options.credit,
    )
    is_queued = await documents.add(connection, [document], lane)
    await connection.execute(
        "update documents set credit = %s where id = %s", [options.credit, table_id]
    )
    query = "update measures set origin = %s where document_id = %s and digest = %s"
    if (await connection.execute(query, [origin, table_id, content])).rowcount:
        return bool(is_queued)
    await connection.execute("delete from measures where document_id = %s", [table_id])
    for measure in table.measures:
        await _add(connection, measure, table_id, content, origin)
    if not is_queued:
        await documents.index_again(connection, [table_id])
    return True


async def _add(
    connection: Connection, measure: Measure, table_id: str, content: str, origin: str
) -> None:
    added = await fetch_one(
        connection,
        """insert into measures
               (document_id, line, label, heading, unit, supports_only, digest, origin)
           values (%s, %s, %s, %s, %s, %s, %s, %s) returning id""",
        [
            table_id,
            measure.line,
            measure.label,
            measure.heading,
            Jsonb(asdict(measure.unit)),
            measure.supports_only,
            content,
            origin,
        ],
    )
    await connection.cursor().executemany(
        "insert into series values (%s, %s, %s, %s, %s)",
        [
            (
                added["id"],
                *asdict(series.place).values(),
                Jsonb([[*period, value] for period, value in series.cells.items()]),
            )
            for series in measure.series
        ],
    )


async def series_names(connection: Connection, table_id: str) -> list[str]:
    """Name each of a table's series by its measure and its place, as `series_of` numbers them."""
    query = f"select concat_ws(': ', line, nullif(place_name, '')) as name {_IN_ORDER}"
    return [row["name"] for row in await fetch_all(connection, query, [table_id])]


async def series_of(connection: Connection, table_id: str, number: int) -> tuple[Series, Unit]:
    query = f"select unit, series.* {_IN_ORDER} offset %s limit 1"
    row = await fetch_one(connection, query, [table_id, number])
    return _series(row), Unit(**row["unit"])


async def measures_at(connection: Connection, passage_ids: Sequence[int]) -> dict[int, Measure]:
    """Return the measure that each passage describes, without its series, by passage id."""
    rows = await fetch_all(
        connection,
        """select passages.id, title, label, measures.heading, unit, supports_only from passages
           join measures using (document_id) join documents on documents.id = document_id
           where passages.id = any(%s) and line = passages.text""",
        [list(passage_ids)],
    )
    return {row["id"]: _measure(row) for row in rows}


async def series_at(
    connection: Connection, passage_ids: Sequence[int], places: Collection[str] | None
) -> dict[int, list[Series]]:
    """Return the series of each passage's measure for the given places, by passage id.

    With `places` as None, all are returned. A measure that covers one place always returns it.
    """
    rows = await fetch_all(
        connection,
        """select passages.id, place, place_name, place_kind, cells from passages
           join measures using (document_id) join series on measure_id = measures.id
           where passages.id = any(%(ids)s) and line = passages.text
             and (%(places)s::text[] is null or place = any(%(places)s) or not exists (
                 select from series other
                 where other.measure_id = measures.id and other.place != series.place))
           order by place""",
        {"ids": list(passage_ids), "places": None if places is None else list(places)},
    )
    found: dict[int, list[Series]] = {passage_id: [] for passage_id in passage_ids}
    for row in rows:
        found[row["id"]].append(_series(row))
    return found


def _measure(row: dict[str, Any]) -> Measure:
    unit = Unit(**row["unit"])
    return Measure(row["title"], row["label"], row["heading"], unit, [], row["supports_only"])


def _series(row: dict[str, Any]) -> Series:
    cells = {Period(frequency, number): value for frequency, number, value in row["cells"]}
    return Series(Place(row["place"], row["place_name"], row["place_kind"]), cells)
