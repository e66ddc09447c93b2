"""The public topics, and what is on each."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from claimstream.schemas.checks import Article, Claim
from claimstream.schemas.fields import Output
from claimstream.schemas.stories import Story
from claimstream.schemas.verdicts import Report, Verdict

ARTICLES = "claimstream.articles"
CLAIMS = "claimstream.claims"
VERDICTS = "claimstream.verdicts"
LATEST_VERDICTS = "claimstream.latest-verdicts"
REPORTS = "claimstream.reports"
STORIES = "claimstream.stories"
DEAD_LETTERS = "claimstream.dead-letters"


class Submission(BaseModel):
    schema_version: Literal[1] = 1
    installation: str | None = Field(
        default=None,
        description="Set by an installation that is already checking this. Producers leave it out.",
    )


class ClaimMessage(Submission, Claim):
    """A claim to check."""


class ArticleMessage(Submission, Article):
    """An article to check."""

    evidence: bool = Field(default=False, description="Also keep the text as evidence.")

    @model_validator(mode="after")
    def _evidence_has_text(self) -> Self:
        if self.evidence and self.text is None:
            raise ValueError("an article offered as evidence needs its text")
        return self


class DeadLetter(Output):
    """A message that could not be decoded, or on which a stage kept failing."""

    schema_version: Literal[1] = 1
    id: str
    stage: str
    topic: str
    check_id: str | None
    error: str
    payload: str = Field(description="The message, with bytes that are not UTF-8 escaped.")
    truncated: bool
    failed_at: datetime


PUBLIC_TOPICS: dict[str, type[BaseModel]] = {
    ARTICLES: ArticleMessage,
    CLAIMS: ClaimMessage,
    VERDICTS: Verdict,
    LATEST_VERDICTS: Verdict,
    REPORTS: Report,
    STORIES: Story,
    DEAD_LETTERS: DeadLetter,
}


def json_schema(topic: str) -> dict[str, Any]:
    model = PUBLIC_TOPICS[topic]
    schema = model.model_json_schema(
        mode="serialization" if issubclass(model, Output) else "validation"
    )
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema
