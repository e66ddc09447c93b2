"""Stories: the reports of one event, and where they agree and differ."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from claimstream.schemas.fields import Output
from claimstream.schemas.verdicts import Correction, Evidence, Label


class StoryReport(Output):
    """One outlet's report of the event."""

    document_id: str
    title: str
    url: str | None
    source: str | None
    published_at: datetime | None
    check_id: str | None = Field(default=None, description="Of its own check, if it has one.")


class StoryFact(Output):
    """A key claim or a discrepancy, in the words of one of the reports that have it."""

    claim_id: str
    claim: str
    document_id: str = Field(description="The report whose words these are.")
    source: str | None
    verdict: Label = Field(description="How it stands against the story's other reports.")
    correction: Correction | None = Field(description="Its offsets are in `claim`.")
    evidence: list[Evidence] = Field(description="The other reports' versions.")
    first_reported_by: StoryReport
    reviewed_as: Label | None = Field(default=None, description="An editor's verdict on it.")


class Story(Output):
    schema_version: Literal[1] = 1
    story_id: str
    title: str
    documents: list[str] = Field(description="The ids of its reports, the earliest first.")
    reports: list[StoryReport]
    independent_sources: int
    key_facts: list[StoryFact]
    discrepancies: list[StoryFact]
    updated_at: datetime


class Stories(Output):
    stories: list[Story]
