"""A number or a date in a text, as the range of values that it allows."""

from dataclasses import dataclass, replace
from typing import Literal

Agreement = Literal["agrees", "differs", "unclear"]


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    kind: str
    """Only figures of one kind are compared: "date", "count", "tally", "$", "[length]"…"""
    low: float
    high: float
    value: float | None = None
    """The value as written, where the range only allows for its rounding."""

    @property
    def is_physical(self) -> bool:
        return "[" in self.kind

    def moved(self, by: int) -> "Figure":
        return replace(self, start=self.start + by, end=self.end + by)


def agreement(claimed: Figure, stated: Figure) -> Agreement:
    """Whether what a source states makes the claimed figure right, wrong or neither."""
    if claimed.kind == "tally":
        return "agrees" if (claimed.low, claimed.high) == (stated.low, stated.high) else "differs"
    low, high = (stated.low, stated.high) if stated.value is None else (stated.value, stated.value)
    if claimed.low <= low and high <= claimed.high:
        return "agrees"
    # "More than 40" is settled by "40", though 40 may have been rounded from 40.3.
    if claimed.value is not None:
        low, high = stated.low, stated.high
    return "differs" if high < claimed.low or low > claimed.high else "unclear"


def overlap(first: Figure, other: Figure) -> bool:
    return first.low <= other.high and other.low <= first.high
