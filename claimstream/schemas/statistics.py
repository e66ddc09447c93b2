"""How a statistical table is to be read, and what was understood of it."""

from typing import Literal

from pydantic import BaseModel, Field

from claimstream.schemas.fields import Name, Output, WebUrl


class TableOptions(BaseModel):
    title: Name = Field(description="What it measures and where, with the unit if it states none.")
    url: WebUrl | None = Field(default=None, description="The publisher's page for it.")
    sheet: Name | None = None
    period_column: Name | None = None
    place_column: Name | None = None
    decimal: Literal[".", ","] | None = None


class MeasureRead(Output):
    name: str
    unit: str
    places: list[str]
    frequencies: list[str]
    first: str
    last: str


class TableRead(Output):
    document_id: str
    changed: bool
    series: int
    measures: list[MeasureRead]
    notes: list[str] = Field(description="What was left out, and why.")
