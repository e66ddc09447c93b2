"""Asking for a check, following it, and looking back on it."""

from datetime import date, datetime
from typing import Literal, Self

from pydantic import (
    AliasChoices,
    Base64Bytes,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    model_validator,
)

from claimstream import limits
from claimstream.errors import BadInput
from claimstream.schemas.documents import FactCheck
from claimstream.schemas.drafts import Given
from claimstream.schemas.fields import ArticleText, ClaimText, Id, Output, Title, WebUrl
from claimstream.schemas.locators import Links, Locators, Medium
from claimstream.schemas.research import Diagnostic, SearchWanted
from claimstream.schemas.verdicts import (
    ArticleVerdict,
    Counts,
    Coverage,
    Fallacy,
    Grade,
    Label,
    Match,
    Phrase,
    Report,
    SentenceVerdict,
    Skipped,
    Verdict,
)

State = Literal["queued", "running", "done", "failed", "cancelled"]
EventType = Literal["subscribed", "check.progress", "verdict", "report", "check.failed", "error"]


class Request(BaseModel):
    model: Id | None = Field(
        default=None, description="One that `GET /v1/models` lists. No other LLM is then used."
    )


class Claim(Request):
    """A claim to check as it is worded."""

    claim: ClaimText = Field(validation_alias=AliasChoices("claim", "text"))
    claim_date: date | None = Field(default=None, description="The date that the claim is about.")
    speaker: Title | None = None


class LongClaim(Claim):
    """A text to analyse, which may be a whole article."""

    claim: ArticleText = Field(validation_alias=AliasChoices("claim", "text"))


class Matches(Output):
    matches: list[Match]


class ArticleRequest(Request):
    min_claims: int = Field(
        default=0,
        ge=0,
        le=100,
        description="Reach this many with weaker claims, where there are any.",
    )
    as_claim: bool = Field(default=False, description="The text is one claim, as it is worded.")
    locators: Locators = Field(default=[], description="The text's pages, times and speakers.")
    links: Links = Field(default=[], description="Those that the text itself does not spell out.")
    transcribed_from: Medium | None = Field(default=None, description="If a machine wrote it out.")

    def _require_claim(self, text: str | None) -> None:
        if self.as_claim and not 0 < len(text or "") <= limits.CLAIM_CHARACTERS:
            raise ValueError(
                f"as_claim needs a text of at most {limits.CLAIM_CHARACTERS:,} characters"
            )


class Article(ArticleRequest):
    """An article whose claims are to be checked. Without `text`, the page at `url` is fetched."""

    id: Id | None = Field(default=None, description="Comes back as the report's `article_id`.")
    url: WebUrl | None = None
    title: Title | None = None
    text: ArticleText | None = None
    published_at: datetime | None = None
    partial: bool = Field(default=False, description="The text is only a teaser or a stub.")
    fact_checks: list[FactCheck] = Field(
        default=[], description="Claims that the article reviews, and so does not make."
    )

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if self.text is None and self.url is None:
            raise ValueError("an article needs text or a url")
        self._require_claim(self.text)
        return self


class Draft(Article, Given):
    """A text to check against its own sources."""


class CheckRequest(ArticleRequest, Given):
    """A claim, an article or its address, a draft with its sources, or an image of some words."""

    model_config = ConfigDict(extra="forbid")

    claim: ClaimText | None = None
    claim_date: date | None = None
    speaker: Title | None = None
    url: WebUrl | None = None
    title: Title | None = None
    text: ArticleText | None = None
    published_at: datetime | None = None
    image: Base64Bytes | None = Field(default=None, description="Only its words are checked.")
    search: SearchWanted = None

    @model_validator(mode="after")
    def _asks_one_thing(self) -> Self:
        # An empty list must not turn what was meant as a private draft into a public article.
        if "sources" in self.model_fields_set and not self.is_draft:
            raise ValueError("sources is empty: send at least one, or follow_links")
        if self.is_draft and (self.claim is not None or self.image is not None):
            raise ValueError("send a draft as a text or a url")
        if self.image is not None:
            if self.claim is not None or self.text is not None or self.as_claim:
                raise ValueError("send an image without a claim or a text")
            return self
        if self.claim is None and self.text is None and self.url is None:
            raise ValueError("send a claim, a url or a text")
        if self.claim is not None and self.text is not None:
            raise ValueError("send a claim or a text, not both")
        self._require_claim(self.text)
        return self

    @property
    def is_draft(self) -> bool:
        return bool(self.sources) or self.follow_links

    def subject(self) -> Claim | Article:
        kind = Draft if self.is_draft else Article if self.claim is None else Claim
        return kind.model_validate(dict(self))


class Notes(BaseModel):
    """What `extract` made of an article, kept for its report. Internal."""

    not_checked: str | None = None
    """Why it has no key claim."""
    skipped: list[Skipped] = []
    fallacies: list[Fallacy] = []
    diagnostics: list[Diagnostic] = []
    coverage: list[Coverage] = []
    """What was found among the headlines."""
    looked_at: str | None = None


class Accepted(Output):
    check_id: str


class Check(Output):
    """A check, with the results that it has so far."""

    check_id: str
    state: State
    verdicts: list[ArticleVerdict | Verdict]
    sentences: list[SentenceVerdict] = Field(
        default=[], description="An article's, from when they are compared until its report."
    )
    preview: list[SentenceVerdict] = Field(
        default=[], description="Until then, what another report confirms of its opening."
    )
    coverage: list[Coverage] = Field(
        default=[], description="Until then, other outlets' headlines."
    )
    report: Report | None
    error: str | None = Field(description="Why the check failed.")

    @property
    def finished(self) -> bool:
        return self.state not in ("queued", "running")

    def require_done(self) -> Self:
        """Raise BadInput if the check failed or was cancelled."""
        if self.state != "done":
            raise BadInput(self.error or f"the check was {self.state}")
        return self


class Subscribe(BaseModel):
    """A client's first message on the stream."""

    type: Literal["subscribe"]
    cursor: int | None = Field(default=None, ge=0)
    token: str | None = None
    feeds: bool = Field(default=True, description="False leaves only what people asked for.")


class Event(Output):
    """A message on the stream."""

    cursor: int | None
    type: EventType
    check_id: str | None
    data: dict[str, JsonValue]

    @property
    def verdict(self) -> Verdict | None:
        """A `verdict` event's data. That of an article's claim is an ArticleVerdict."""
        kind = ArticleVerdict if "start" in self.data else Verdict
        return kind.model_validate(self.data) if self.type == "verdict" else None

    @property
    def report(self) -> Report | None:
        return Report.model_validate(self.data) if self.type == "report" else None


class PastCheck(Output):
    check_id: str
    state: State
    kind: Literal["claim", "article", "draft"]
    title: str = Field(description="The claim, or the article's title, opening or address.")
    url: str | None
    created_at: datetime
    verdict: Label | None = Field(description="A claim's.")
    grade: Grade | None = Field(description="An article's, if it is rated.")
    counts: Counts | None
    error: str | None
    private: bool = Field(default=False, description="Only its owner sees it.")


class PastChecks(Output):
    checks: list[PastCheck]


class ScoreStep(Output):
    reason: str
    points: float


class CheckDetails(Output):
    """What a check's page shows beyond the check itself."""

    claim: str | None
    article: Article | None = Field(description="As far as it has been read.")
    given: Given | None = Field(default=None, description="The sources, if it is a draft.")
    score_steps: list[ScoreStep] = Field(description="They add up to the report's `trust_score`.")
    overall_verdicts: dict[str, Label] = Field(
        description="By claim: the verdict on its own page, where the article may be evidence."
    )
    unasked_providers: list[str] = Field(
        default=[], description="Those that live search would ask, if sent `search` with the check."
    )


class MessageRequest(Request):
    message: ArticleText
    search: SearchWanted = None


class MessageReply(Output):
    """Each score is from 0 to 1, where higher is more suspect, or null if it was not computed."""

    is_claim: bool
    verdict: Literal["real", "fake", "uncertain"]
    confidence: float | None = Field(description="That `real` or `fake` is right.")
    ml_score: float | None = Field(description="How much its style is like fake news.")
    ai_score: float | None = Field(description="How far the LLMs lean toward false.")
    evidence_score: float | None = Field(description="How far the evidence leans toward false.")
    manipulation_score: float | None
    explanation: str
    evidence: list[str] = Field(description="Addresses of the sources that decide it.")
    highlights: list[Phrase] = Field(description="The phrases that drove `ml_score`.")
    check_id: str | None
    degraded: list[str]
