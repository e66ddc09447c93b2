"""Adds a statistical table to the evidence, and shows what was understood of it."""

import asyncio
from dataclasses import dataclass

from claimstream.errors import Conflict
from claimstream.ingestors.sources import is_url
from claimstream.memory.evidence import feeds, statistics
from claimstream.memory.evidence.statistics import StoredTable
from claimstream.memory.postgres.database import Connection
from claimstream.rules.statistics import series
from claimstream.rules.statistics.answer import point
from claimstream.rules.statistics.series import MONTHS_IN, Measure, Table
from claimstream.schemas.statistics import (
    Figures,
    MeasureRead,
    Outcome,
    TableOptions,
    TablePreview,
    TableRead,
)
from claimstream.schemas.verdicts import Line


@dataclass(frozen=True)
class Addition:
    table: Table
    options: TableOptions
    source: str
    """The address, the path or the name of the table's file."""
    subscribe: bool = False
    replace: bool = False
    """Whether it takes the place of the table that has its title and page, whatever that holds."""


async def add(connection: Connection, new: Addition) -> TableRead:
    """Store a table, beside the others or in place of its earlier edition.

    Raises Conflict if a stored table has its title and other figures, and may not be the same one.
    """
    table, options, notes = new.table, new.options, list(new.table.notes)
    namesakes = await statistics.namesakes(connection, options)
    earlier = await asyncio.to_thread(_earlier_edition, new, namesakes)
    table_id = earlier.id if earlier else await statistics.free_id(connection, options)
    changed = await statistics.save(connection, table_id, table, options, new.source, "interactive")
    subscription = await feeds.of_table(connection, table_id)
    if new.subscribe or (subscription and subscription.url == new.source):
        await feeds.add_table(connection, new.source, options, table_id)
    elif subscription and new.replace:
        await feeds.remove_table(connection, table_id)
        notes.append("The subscription to the table that it replaced has ended.")
    kept = [other for other in namesakes if other is not earlier and not other.is_withdrawn]
    notes += [f"The table {other.id} has the same title, and was kept." for other in kept]
    outcome: Outcome = "replaced" if earlier and not earlier.is_withdrawn else "added"
    return TableRead(
        document_id=table_id,
        changed=changed,
        outcome=outcome if changed else "unchanged",
        series=sum(len(measure.series) for measure in table.measures),
        measures=list(map(_described, table.measures)),
        notes=notes,
    )


def preview(table: Table) -> TablePreview:
    first, *others = table.measures
    title = first.heading or ("" if others else first.label)
    return TablePreview(title=title, measures=list(map(_described, table.measures)))


async def figures(connection: Connection, table_id: str, number: int) -> Figures | None:
    """Return a stored table's series of that number, or None if there is none."""
    names = await statistics.series_names(connection, table_id)
    if number >= len(names):
        return None
    series, unit = await statistics.series_of(connection, table_id, number)
    lines = [
        Line(name=name, points=[point(series, period, unit) for period in series.periods(name)])
        for name in series.frequencies
    ]
    return Figures(series=names, lines=lines)


def _earlier_edition(new: Addition, namesakes: list[StoredTable]) -> StoredTable | None:
    origin = statistics.origin_of(new.source, new.options)

    def relation(old: StoredTable) -> series.Relation:
        # An address names one table. A file's name, such as data.csv, is used again and again.
        if old.origin == origin and is_url(new.source):
            return "edition"
        return series.edition_relation(old.measures, new.table.measures, old.origin == origin)

    related = [(relation(old), old) for old in namesakes]
    related.sort(key=lambda pair: (pair[1].origin != origin, pair[1].is_withdrawn))
    if edition := next((old for kind, old in related if kind == "edition"), None):
        return edition
    standing = [old for old in namesakes if not old.is_withdrawn]
    rivals = [old for kind, old in related if kind == "rival" and not old.is_withdrawn]
    if not new.replace and rivals:
        raise Conflict(
            f"the table {rivals[0].id} has this title, and other figures for the same places and "
            "periods: give this one a title that tells them apart, or replace that one (--replace)"
        )
    replaced = (rivals or standing) if new.replace else []
    if len(replaced) > 1:
        ids = ", ".join(old.id for old in replaced)
        raise Conflict(f"the tables {ids} all have this title: withdraw the one to be replaced")
    return replaced[0] if replaced else None


def _described(measure: Measure) -> MeasureRead:
    periods = {period for series in measure.series for period in series.cells}
    return MeasureRead(
        name=measure.name,
        unit=str(measure.unit),
        places=[series.place.name for series in measure.series if series.place.name],
        frequencies=[name for name in MONTHS_IN if any(p.frequency == name for p in periods)],
        first=str(min(periods, key=lambda period: period.months[0])),
        last=str(max(periods, key=lambda period: (period.months[-1], period.months[0]))),
        samples=_samples(measure),
    )


def _samples(measure: Measure) -> list[str]:
    """Show the first series' latest value, and the extremes, where a misread cell would be."""
    cells = [
        (value, period, series.place.name)
        for series in measure.series
        for period, value in series.cells.items()
    ]
    latest = max(cells[: len(measure.series[0].cells)], key=lambda cell: cell[1].months[-1])
    return [
        f"{', '.join(filter(None, [place, str(period)]))}: {measure.unit.show(value)}"
        for value, period, place in dict.fromkeys([latest, min(cells), max(cells)])
    ]
