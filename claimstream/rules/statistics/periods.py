"""The years, quarters and months for which statistics are published."""

from datetime import date
from typing import Literal, NamedTuple

from claimstream.text.names import MONTHS

Frequency = Literal["year", "fiscal year", "quarter", "month"]

MONTHS_IN: dict[Frequency, int] = {"month": 1, "quarter": 3, "year": 12, "fiscal year": 12}
"""The length of each kind of period, ordered from the shortest."""
MONTH = rf"(?:{'|'.join(f'{name}|{name[:3]}' for name in MONTHS)}|Sept)"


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
