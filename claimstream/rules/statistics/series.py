"""A statistical table, once it has been read: measures, each with a series for each place."""

from dataclasses import dataclass, field
from typing import Literal

from claimstream.rules.statistics.periods import MONTHS_IN, Frequency, Period

SCALES = {"trillion": 1e12, "billion": 1e9, "million": 1e6, "thousand": 1e3}
CURRENCIES = ("$", "£", "€", "¥", "₹")


@dataclass(frozen=True)
class Unit:
    kind: str = "count"
    """As a claim's figures have it: "percent", "count", "$", "[mass]"."""
    name: str = ""
    """Of a physical unit, as the table writes it."""
    scale: float = 1
    factor: float = 1
    offset: float = 0
    """With the factor, from a physical unit to its base unit."""

    def __str__(self) -> str:
        sign = "%" if self.kind == "percent" else self.kind if self.kind in CURRENCIES else ""
        scale = [
            word + "s" * (not self.name) for word, size in SCALES.items() if size == self.scale
        ]
        return " ".join(filter(None, [sign, *scale, self.name]))

    def show(self, cell: float) -> str:
        """A cell's value, as a sentence would give it."""
        value = abs(cell) * self.scale
        word, size = next(((w, s) for w, s in SCALES.items() if value >= s > 1e3), ("", 1))
        number = f"{value / size:,.{0 if value / size >= 1000 else 2}f}"
        number = number.rstrip("0").rstrip(".") if "." in number else number
        number = f"{value:.2g}" if value < 0.1 else number
        before = "−" * (cell < 0) + self.kind * (self.kind in CURRENCIES)
        after = "%" * (self.kind == "percent")
        return " ".join(filter(None, [before + number + after, word, self.name]))


@dataclass(frozen=True)
class Place:
    key: str
    """The same for all of its names. Empty where a table names no place."""
    name: str
    kind: Literal["country", "part", "group"]
    """A part is one of the like parts of a country. A group is a sum of other rows."""


@dataclass(frozen=True)
class Series:
    place: Place
    cells: dict[Period, float]

    @property
    def frequencies(self) -> list[Frequency]:
        """The finest first."""
        present = {period.frequency for period in self.cells}
        return [frequency for frequency in MONTHS_IN if frequency in present]

    def periods(self, frequency: Frequency) -> list[Period]:
        return sorted(period for period in self.cells if period.frequency == frequency)


@dataclass(frozen=True)
class Measure:
    title: str
    """The table's, as the user gave it."""
    label: str
    """What tells it from the table's other measures."""
    heading: str
    """What the file itself says of all its measures."""
    unit: Unit
    series: list[Series] = field(default_factory=list)

    @property
    def line(self) -> str:
        """What is searched for, under the title. No two measures of a table have the same."""
        name = ", ".join(filter(None, [self.label, self.heading])) or self.title
        return f"{name} [{self.unit}]" if str(self.unit) else name

    @property
    def name(self) -> str:
        return f"{self.title}: {self.label}" if self.label else self.title


@dataclass(frozen=True)
class Table:
    measures: list[Measure]
    notes: list[str]
    """What was left out, and why."""


class Unsure(Exception):
    """The tables do not settle the claim. The message says why, as the end of a sentence."""
