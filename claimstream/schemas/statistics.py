"""How a statistical table is to be read, and what was understood of it."""

from typing import Literal

from pydantic import BaseModel, Field

from claimstream.schemas.fields import Name, Output, WebUrl
from claimstream.schemas.verdicts import Line

Brackets = Literal["negative", "positive"]
Outcome = Literal["added", "replaced", "unchanged"]


class TableOptions(BaseModel):
    title: Name = Field(description="What it measures and where, with the unit if it states none.")
    url: WebUrl | None = Field(default=None, description="The publisher's page for it.")
    sheet: Name | None = None
    period_column: Name | None = None
    place_column: Name | None = None
    decimal: Literal[".", ","] | None = None
    brackets: Brackets | None = Field(
        default=None, description="The sign of a figure such as (45)."
    )
    supports_only: bool = Field(
        default=False, description="Its definition is not the usual one, so it refutes no claim."
    )
    credit: Name | None = Field(
        default=None, description="Shown with each quote, as its licence asks."
    )


class MeasureRead(Output):
    name: str
    unit: str
    places: list[str]
    frequencies: list[str]
    first: str
    last: str
    samples: list[str] = Field(description="A few of its values, as they were understood.")


class TablePreview(Output):
    """What would be understood of a file, which is not stored."""

    title: str = Field(description="What the file says that it measures. Empty if it does not.")
    measures: list[MeasureRead]


class Figures(Output):
    """One series of a stored table."""

    series: list[str] = Field(description="The names of all the table's series.")
    lines: list[Line] = Field(description="The chosen one's values, at each of its frequencies.")


class TableRead(Output):
    document_id: str
    changed: bool
    outcome: Outcome = Field(description="`replaced` if it took an earlier edition's place.")
    series: int
    measures: list[MeasureRead]
    notes: list[str] = Field(description="What was left out, and why.")
