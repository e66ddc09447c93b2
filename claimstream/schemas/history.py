"""Past checks, and what a check's own page shows."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from claimstream.schemas.checks import Article, State
from claimstream.schemas.drafts import Given
from claimstream.schemas.fields import Output
from claimstream.schemas.verdicts import Counts, Grade, Label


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
