"""Adds a statistical table to the evidence, and says what was understood of it."""

from claimstream.memory.evidence import feeds, statistics
from claimstream.memory.postgres.database import Connection
from claimstream.rules.statistics.periods import MONTHS_IN
from claimstream.rules.statistics.series import Measure, Table
from claimstream.schemas.statistics import MeasureRead, TableOptions, TableRead


async def add(
    connection: Connection, table: Table, options: TableOptions, follow: str | None = None
) -> TableRead:
    """Store the table. `follow` is the address of its file, to be polled for new releases."""
    changed = await statistics.save(connection, table, options, "interactive")
    if follow:
        await feeds.add_table(connection, follow, options)
    return TableRead(
        document_id=statistics.id_of(options),
        changed=changed,
        series=sum(len(measure.series) for measure in table.measures),
        measures=list(map(_described, table.measures)),
        notes=table.notes,
    )


def _described(measure: Measure) -> MeasureRead:
    periods = {period for series in measure.series for period in series.cells}
    return MeasureRead(
        name=measure.name,
        unit=str(measure.unit),
        places=[series.place.name for series in measure.series if series.place.name],
        frequencies=[name for name in MONTHS_IN if any(p.frequency == name for p in periods)],
        first=str(min(periods, key=lambda period: period.months[0])),
        last=str(max(periods, key=lambda period: (period.months[-1], period.months[0]))),
    )
