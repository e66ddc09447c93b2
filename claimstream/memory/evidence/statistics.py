"""Statistical tables: their measures, which are found as passages, and their series."""

from collections.abc import Collection, Sequence
from dataclasses import asdict

from psycopg.types.json import Jsonb

from claimstream.identity import digest, normalise, page_key
from claimstream.memory.evidence import documents
from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.rules.statistics.periods import Period
from claimstream.rules.statistics.series import Measure, Place, Series, Table, Unit
from claimstream.schemas.documents import Document
from claimstream.schemas.statistics import TableOptions
from claimstream.schemas.tasks import Lane


def id_of(options: TableOptions) -> str:
    return digest("table", normalise(options.title), page_key(options.url))


async def save(connection: Connection, table: Table, options: TableOptions, lane: Lane) -> bool:
    """Store a table, and return whether it is new or changed.

    If it has changed, the claims that rest on it are checked again.
    """
    document_id, content = id_of(options), digest(repr(table.measures))
    text = "\n".join(measure.line for measure in table.measures)
    document = Document(
        id=document_id, title=options.title, url=options.url, text=text, shelf="statistics"
    )
    is_queued = await documents.add(connection, [document], lane)
    query = "select from measures where document_id = %s and digest = %s limit 1"
    if await fetch_all(connection, query, [document_id, content]):
        return bool(is_queued)
    await connection.execute("delete from measures where document_id = %s", [document_id])
    for measure in table.measures:
        await _add(connection, measure, document_id, content)
    if not is_queued:
        await documents.index_again(connection, [document_id])
    return True


async def _add(connection: Connection, measure: Measure, document_id: str, content: str) -> None:
    added = await fetch_one(
        connection,
        """insert into measures (document_id, line, label, heading, unit, digest)
           values (%s, %s, %s, %s, %s, %s) returning id""",
        [
            document_id,
            measure.line,
            measure.label,
            measure.heading,
            Jsonb(asdict(measure.unit)),
            content,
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


async def measures_at(connection: Connection, passage_ids: Sequence[int]) -> dict[int, Measure]:
    """Return the measure that each passage describes, without its series, by passage id."""
    rows = await fetch_all(
        connection,
        """select passages.id, title, label, measures.heading, unit from passages
           join measures using (document_id) join documents on documents.id = document_id
           where passages.id = any(%s) and line = passages.text""",
        [list(passage_ids)],
    )
    return {
        row["id"]: Measure(row["title"], row["label"], row["heading"], Unit(**row["unit"]))
        for row in rows
    }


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
        cells = {Period(frequency, number): value for frequency, number, value in row["cells"]}
        place = Place(row["place"], row["place_name"], row["place_kind"])
        found[row["id"]].append(Series(place, cells))
    return found
