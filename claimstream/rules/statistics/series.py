"""A statistical table, once read: its measures and series, and what makes a new edition."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from math import isclose
from typing import Literal, NamedTuple

from claimstream.text.names import MONTHS

Frequency = Literal["year", "fiscal year", "quarter", "month"]

MONTHS_IN: dict[Frequency, int] = {"month": 1, "quarter": 3, "year": 12, "fiscal year": 12}
"""The length of each kind of period, ordered from the shortest."""
MONTH = rf"(?:{'|'.join(f'{name}|{name[:3]}' for name in MONTHS)}|Sept)"

SCALES = {"trillion": 1e12, "billion": 1e9, "million": 1e6, "thousand": 1e3}
RARE_SCALES = {"crore": 1e7, "lakh": 1e5, "hundred": 1e2}
"""Tables use these too, but values are never shown in them."""
CURRENCIES = ("$", "£", "€", "¥", "₹")

KEPT = 0.8
"""The share of a table's cells that a new edition has too. Some drop their oldest periods."""
REVISED_BY = 0.01
"""A value that has moved by no more than this share still shows that the table is the same."""

Relation = Literal["edition", "rival", "other"]


class Period(NamedTuple):
    frequency: Frequency
    number: int
    """The count of such periods since year 0. A fiscal year is numbered by its starting year."""

    @classmethod
    def of(cls, frequency: Frequency, year: int, part: int = 1) -> "Period":
        return cls(frequency, year * (12 // MONTHS_IN[frequency]) + part - 1)

    @classmethod
    def around(cls, frequency: Frequency, day: date) -> "Period":
        return cls(frequency, month_number(day) // MONTHS_IN[frequency])

    @property
    def months(self) -> range:
        length = MONTHS_IN[self.frequency]
        return range(self.number * length, (self.number + 1) * length)

    @property
    def year(self) -> int:
        return self.months[0] // 12

    def moved(self, by: int) -> "Period":
        return Period(self.frequency, self.number + by)

    def parts(self, frequency: Frequency) -> list["Period"]:
        """Split this period into periods of the given frequency.

        The list is empty if they are longer, or if this is a fiscal year, whose months are not
        known. At its own frequency, a period is its only part.
        """
        if frequency == self.frequency:
            return [self]
        if self.frequency == "fiscal year" or MONTHS_IN[frequency] >= len(self.months):
            return []
        length = MONTHS_IN[frequency]
        return [Period(frequency, month // length) for month in self.months[::length]]

    def __str__(self) -> str:
        return {
            "year": f"{self.year}",
            "fiscal year": f"{self.year}/{(self.year + 1) % 100:02}",
            "quarter": f"Q{self.number % 4 + 1} {self.year}",
            "month": f"{MONTHS[self.number % 12]} {self.year}",
        }[self.frequency]


def month_number(day: date) -> int:
    return day.year * 12 + day.month - 1


def month_named(name: str) -> int:
    """Return the number, from 1 to 12, of a month's full or short name."""
    return [month[:3] for month in MONTHS].index(name[:3].title()) + 1


@dataclass(frozen=True)
class Unit:
    kind: str = "count"
    """The kind of quantity, named as in a claim's figures: "percent", "count", "$", "[mass]"."""
    name: str = ""
    """The name of a physical unit as the table writes it. It is empty for other units."""
    scale: float = 1
    factor: float = 1
    offset: float = 0
    """A value in a physical unit is `value * factor + offset` in its base unit."""

    def __str__(self) -> str:
        sign = "%" if self.kind == "percent" else self.kind if self.kind in CURRENCIES else ""
        sizes = SCALES | RARE_SCALES
        scale = [
            word if self.name else f"{word}s" for word, size in sizes.items() if size == self.scale
        ]
        return " ".join(filter(None, [sign, *scale, self.name]))

    def show(self, cell: float) -> str:
        """Format a cell's value as a sentence would give it, such as "$1.2 million" or "4.5%"."""
        value = abs(cell) * self.scale
        word, size = next(
            ((name, scale) for name, scale in SCALES.items() if value >= scale > 1e3), ("", 1)
        )
        number = f"{value / size:,.{0 if value / size >= 1000 else 2}f}"
        number = number.rstrip("0").rstrip(".") if "." in number else number
        number = f"{value:.2g}" if value < 0.1 else number
        minus = "−" if cell < 0 else ""
        currency = self.kind if self.kind in CURRENCIES else ""
        percent = "%" if self.kind == "percent" else ""
        return " ".join(filter(None, [minus + currency + number + percent, word, self.name]))


@dataclass(frozen=True)
class Place:
    key: str
    """Identifies the place, whichever of its names is used. Empty if a table names no place."""
    name: str
    kind: Literal["country", "part", "group"]
    """A part is a division of a country, such as a state. A group is a total of other rows."""


@dataclass(frozen=True)
class Series:
    place: Place
    cells: dict[Period, float]

    @property
    def frequencies(self) -> list[Frequency]:
        """The frequencies at which the series has values, the finest first."""
        present = {period.frequency for period in self.cells}
        return [frequency for frequency in MONTHS_IN if frequency in present]

    def periods(self, frequency: Frequency) -> list[Period]:
        return sorted(period for period in self.cells if period.frequency == frequency)


@dataclass(frozen=True)
class Measure:
    title: str
    """The table's title, as the user gave it."""
    label: str
    """The words that tell this measure from the table's other measures."""
    heading: str
    """What the file itself says of all its measures."""
    unit: Unit
    series: list[Series] = field(default_factory=list)
    supports_only: bool = False
    """Set if its definition is not the one that speakers use, so that it refutes nobody."""

    @property
    def line(self) -> str:
        """The text by which search finds this measure. It is unique within the table."""
        name = ", ".join(filter(None, [self.label, self.heading])) or self.title
        return f"{name} [{self.unit}]" if str(self.unit) else name

    @property
    def name(self) -> str:
        return f"{self.title}: {self.label}" if self.label else self.title


@dataclass(frozen=True)
class Table:
    measures: list[Measure]
    notes: list[str]
    """Messages for the user about the rows that were left out, and why."""


class Unsure(Exception):
    """The tables do not settle the claim. The message says why, as the end of a sentence."""


def edition_relation(
    old: Sequence[Measure], new: Sequence[Measure], is_same_file: bool
) -> Relation:
    """Return what a table is to a stored one.

    An edition has all the stored series, up to as late a period, and either comes from the same
    file or repeats most of the values. A rival is no edition and gives other values for the same
    cells, so only a person can choose.
    """
    before, after = _cells(old), _cells(new)
    shared = before.keys() & after.keys()
    if not shared:
        return "other"
    has_all_series = {key[:-1] for key in before} <= {key[:-1] for key in after}
    is_as_recent = max(key[-1].months[-1] for key in after) >= max(
        key[-1].months[-1] for key in before
    )
    is_whole = has_all_series and is_as_recent and len(shared) >= KEPT * len(before)
    is_rewritten = is_same_file and old[0].heading == new[0].heading
    repeated = sum(isclose(before[key], after[key], rel_tol=REVISED_BY) for key in shared)
    if is_whole and (is_rewritten or repeated > len(shared) / 2):
        return "edition"
    # Two tables that agree wherever they overlap can stand side by side.
    return "other" if all(before[key] == after[key] for key in shared) else "rival"


def _cells(measures: Sequence[Measure]) -> dict[tuple[str, str, str, Period], float]:
    """Key the values as claims find them. A claim need not name a heading, so it is left out."""
    return {
        (measure.label, measure.unit.kind, series.place.key, period): value * measure.unit.scale
        for measure in measures
        for series in measure.series
        for period, value in series.cells.items()
    }
