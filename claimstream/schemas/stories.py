"""Stories: the reports of one event, and where they agree and differ."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from claimstream.schemas.edits import Edit
from claimstream.schemas.fields import Output, Text
from claimstream.schemas.verdicts import Correction, Evidence, Label


class StoryReport(Output):
    """One outlet's report of the event."""

    document_id: str
    title: str
    url: str | None
    source: str | None
    published_at: datetime | None
    check_id: str | None = Field(default=None, description="Of its own check, if it has one.")


class StoryVersion(Output):
    """One version of a fact, and the reports that have it."""

    says: str
    document_id: str = Field(description="The first report to have it.")
    first_at: datetime | None
    documents: list[str] = Field(description="The ids of all that have it, the earliest first.")
    independent_sources: int


class StoryFact(Output):
    """A key claim, a discrepancy or an update, in the words of one of the reports that have it."""

    claim_id: str
    claim: str
    document_id: str = Field(description="The report whose words these are.")
    source: str | None
    verdict: Label = Field(description="How it stands against the story's other reports.")
    correction: Correction | None = Field(description="Its offsets are in `claim`.")
    evidence: list[Evidence] = Field(description="The other reports' versions.")
    first_reported_by: StoryReport
    reviewed_as: Label | None = Field(default=None, description="An editor's verdict on it.")
    needs_another_look: bool = Field(
        default=False, description="Its evidence has changed since that review."
    )
    versions: list[StoryVersion] = Field(
        default=[],
        description="A discrepancy's suspect is first. An update's are in order of time.",
    )
    edits: list[Edit] = Field(default=[], description="Those by which outlets have corrected it.")
    mended_at: datetime | None = Field(
        default=None, description="When the last outlet that had the suspect version corrected it."
    )


class Story(Output):
    schema_version: Literal[1] = 1
    story_id: str
    title: str
    documents: list[str] = Field(description="The ids of its reports, the earliest first.")
    reports: list[StoryReport]
    independent_sources: int
    key_facts: list[StoryFact]
    discrepancies: list[StoryFact] = Field(description="A row a fact, the gravest first.")
    updates: list[StoryFact] = Field(default=[], description="The facts that moved with time.")
    edits: list[Edit] = Field(default=[], description="The facts that its reports have changed.")
    merged_into: str | None = Field(
        default=None, description="Only on the topic: the story that has taken its reports."
    )
    updated_at: datetime


class Stories(Output):
    stories: list[Story]


class MoveRequest(BaseModel):
    document_id: Annotated[str, Text]
    story_id: Annotated[str, Text] | None = Field(
        default=None, description="Without one, the report starts a story of its own."
    )
