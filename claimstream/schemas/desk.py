"""What the desk shows, and what an editor or an operator sends it."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Base64Bytes, BaseModel, Field

from claimstream.schemas.fields import Address, ClaimText, HasWords, Output, Text, Title
from claimstream.schemas.verdicts import Label, Tier, Verdict

Health = Literal["new", "ok", "failing", "limited", "blocked", "broken", "gone"]
WatchlistKind = Literal["words", "topic"]


class ReviewRequest(BaseModel):
    verdict: Label
    note: Annotated[str, Field(max_length=5000), Text, HasWords]
    reviewer: Title | None = None
    revision: int | None = Field(
        default=None, description="Refuse if this is no longer the latest."
    )


class DisputeRequest(BaseModel):
    note: Annotated[str, Field(max_length=2000), Text, HasWords] = Field(
        description="Why the verdict is wrong."
    )


class Dispute(Output):
    """A reader's objection to a verdict."""

    note: str
    revision: int
    settled: bool = Field(description="An editor has reviewed the claim since.")
    created_at: datetime


class QueueRow(Output):
    """A claim, with every wording of it that has been seen."""

    claim_id: str
    claim: str
    verdict: Verdict | None = Field(description="Null while it waits.")
    sightings: int
    outlets: int
    disputes: int = Field(description="Those that no editor has seen to.")
    worth: float
    last_seen_at: datetime
    why: str


class Backlog(Output):
    """What is accepted and not done."""

    documents: int
    articles: int
    claims: int
    revisits: int
    oldest: datetime | None
    shed_claims: int = Field(default=0, description="Feeds' claims given up in the last 7 days.")
    shed_articles: int = Field(default=0, description="Their articles that got no report at all.")


class Queue(Output):
    rows: list[QueueRow]
    backlog: Backlog


class Sighted(Output):
    """Where a claim was said. A claim that was asked on its own has no title or address."""

    claim_id: str
    text: str
    speaker: str | None
    source: str | None
    title: str | None
    url: str | None
    published_at: datetime | None
    seen_at: datetime
    retired: bool = Field(description="The article has since been changed or withdrawn.")


class Surroundings(Output):
    """The text on either side of a quote."""

    before: str
    after: str


class ClaimPage(Output):
    claim_id: str
    claim: str
    revisions: list[Verdict] = Field(description="Newest first.")
    surroundings: list[Surroundings] = Field(
        description="One for each quote in the newest revision."
    )
    sightings: list[Sighted]
    steps: list[str]
    disputes: list[Dispute]


class Period(Output):
    start: datetime
    articles: int
    verdicts: dict[Label, int] = Field(description="Revisions made, by their verdict.")
    backlog: int | None = Field(description="The most that waited, if that was measured.")


class FeedRequest(BaseModel):
    url: Annotated[Address, HasWords] = Field(description="Of a feed, or of a site that has one.")


class OpmlRequest(BaseModel):
    base64: Base64Bytes = Field(description="The file's bytes, whose encoding is then worked out.")


class SourceSettings(BaseModel):
    tier: Tier | None = None
    watch_only: bool | None = Field(default=None, description="Checked, but never cited.")


class Source(Output):
    source: str
    tier: Tier
    watch_only: bool
    documents: int


class WatchlistRequest(BaseModel):
    kind: WatchlistKind = "words"
    query: ClaimText


class Watchlist(Output):
    id: str
    kind: WatchlistKind
    query: str


class Alert(Output):
    id: int
    watchlist: str
    verdict: Verdict
    created_at: datetime


class Webhook(Output):
    id: str
    url: str
    waiting: int
    error: str | None
    last_success_at: datetime | None
