"""What the desk shows, and what an editor or an operator sends it."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Base64Bytes, BaseModel, Field, model_validator

from claimstream.schemas.edits import Edit
from claimstream.schemas.fields import (
    Address,
    ClaimText,
    HasWords,
    Id,
    Output,
    Text,
    Title,
    is_contact,
)
from claimstream.schemas.verdicts import Label, Review, Tier, Verdict

Health = Literal["new", "ok", "failing", "limited", "blocked", "broken", "gone"]
WatchlistKind = Literal["words", "topic", "edits"]


def _contact(text: str) -> str:
    if not is_contact(text.strip()):
        raise ValueError("must be an email address, or a page that starts with https://")
    return text.strip()


class ReviewRequest(BaseModel):
    verdict: Label
    note: Annotated[str, Field(max_length=5000), Text, HasWords]
    reviewer: Title | None = None
    revision: int | None = Field(
        default=None, description="Refuse if this is no longer the latest."
    )
    covers: list[Id] | None = Field(
        default=None,
        max_length=1000,
        description="The row's other wordings that it is also for. By default, those that agree "
        "and have no review of their own.",
    )
    replaces: dict[Id, int] = Field(
        default={},
        max_length=1000,
        description="Each covered wording that has a review of its own, with the revision that was "
        "read. Any other such wording is refused.",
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


class QueueFilter(BaseModel):
    view: Literal["open", "flagged", "waiting", "reviewed", "mine", "dismissed"] | None = Field(
        default=None, description="By default, `flagged` and then `open`."
    )
    days: int = Field(default=7, ge=1, le=36_500, description="Since it was last seen.")
    verdict: Label | None = None
    outlet: Title | None = Field(default=None, description="A source, such as example.org.")
    watchlist: Id | None = Field(default=None, description="Its id.")
    limit: int = Field(default=50, ge=1, le=500)
    offset: int = Field(default=0, ge=0, le=1_000_000)


class MergeRequest(BaseModel):
    claim_ids: list[Id] = Field(min_length=2, max_length=100)


class QueueRow(Output):
    """Those wordings of a fact that are in one view, shown by the gravest."""

    claim_id: str
    claim_ids: list[str] = Field(description="All of the row's wordings.")
    claim: str
    verdict: Verdict | None = Field(description="Null while it waits.")
    sightings: int
    outlets: int
    disputes: int = Field(description="Those that no editor has seen to.")
    worth: float
    last_seen_at: datetime
    why: str
    sources: list[str] = Field(default=[], description="The outlets that have it.")
    wordings: int = 1
    taken_by: str | None = None
    is_mine: bool = Field(default=False, description="The caller has taken it.")
    is_mended: bool = Field(default=False, description="Every outlet that had it has corrected it.")
    edits: list[Edit] = Field(default=[], description="Those by which outlets have corrected it.")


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
    total: int = Field(default=0, description="The rows that match, on all pages.")
    flagged: int = Field(default=0, description="The rows that need another look, in all.")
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
    check_id: str | None = Field(default=None, description="Of the newest check that saw it there.")
    in_article: bool = False
    broadcast_id: str | None = Field(default=None, description="If it was heard live.")
    verdict: Label | None = Field(default=None, description="What that check was told.")


class Wording(Output):
    """Another claim in the same row of the queue."""

    claim_id: str
    claim: str
    verdict: Label | None
    revision: int
    is_reviewed: bool
    own_review: Review | None = Field(description="Its review, unless that is this claim's too.")
    agrees: bool = Field(description="False for a discrepancy's other side, or a related fact.")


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
    wordings: list[Wording] = []
    taken_by: str | None = None
    story_id: str | None = None
    edits: list[Edit] = Field(default=[], description="Those by which outlets have corrected it.")


class CorrectionRequest(Output):
    source: str | None = Field(description="The outlet that it is for.")
    text: str


class Draft(Output):
    changed_since: str | None = Field(
        default=None, description="Why the review needs another look, if it does."
    )
    markdown: str
    claim_review: str = Field(description="A <script> element, for the page that publishes it.")
    correction_request: str | None = Field(description="The first of `correction_requests`.")
    correction_requests: list[CorrectionRequest] = Field(
        default=[], description="If it is refuted or mixed: one for each article that still has it."
    )


class Overview(Output):
    documents: int
    fact_checks: int
    indexing: int = Field(description="Documents that cannot be searched yet.")
    feeds: int = Field(description="Subscriptions to articles or tables.")
    follows_headlines: bool
    follows_fact_checks: bool
    providers: list[str] = Field(description="Those that live search asks. None, if it is off.")
    offered_providers: list[str] = Field(
        description="Those that an admin can turn on or off. None, if a setting has decided."
    )
    needs_contact: bool = Field(description="Wikimedia has no contact, and may refuse.")
    unread_alerts: int = 0
    alert_channels: int = Field(description="The chats and mailboxes that alerts go to.")


class LiveSearchRequest(BaseModel):
    on: bool
    contact: Annotated[str, Text, AfterValidator(_contact)] | None = Field(
        default=None, description="The operator's email address or page, for Wikimedia alone."
    )


class Period(Output):
    start: datetime
    articles: int = Field(description="Those that were checked, from feeds or for people.")
    verdicts: dict[Label, int] = Field(
        description="The claims first seen then that the exports list, by their verdict now."
    )
    backlog: int | None = Field(description="The most that waited, if that was measured.")


FeedKind = Literal["articles", "headlines", "fact_checks"]


class FeedRequest(BaseModel):
    url: Annotated[Address, HasWords] = Field(description="Of a feed, or of a site that has one.")
    transcribe: bool | None = Field(
        default=None, description="Transcribe each new episode that has no transcript."
    )
    headlines: bool = Field(default=False, description="Keep only its headlines.")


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
    query: ClaimText | None = Field(
        default=None, description="For `edits` it may be an outlet, or be left out to follow all."
    )

    @model_validator(mode="after")
    def _has_a_query(self) -> Self:
        if not self.query and self.kind != "edits":
            raise ValueError("query: is required")
        return self


class Watchlist(Output):
    id: str
    kind: WatchlistKind
    query: str


class Alert(Output):
    id: int
    watchlist: str
    verdict: Verdict
    created_at: datetime
    unread: bool = Field(default=True, description="By the caller.")
    edits: list[Edit] = Field(default=[], description="Those without a note that made the claim.")


class AlertsRead(BaseModel):
    up_to: int = Field(ge=0, lt=2**62, description="The id of the newest alert that was seen.")


class Webhook(Output):
    id: str
    url: str
    waiting: int
    error: str | None
    last_success_at: datetime | None
