"""What the reader is asked and answers, and what is kept of comparing an article. Internal."""

from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel

from claimstream.schemas.locators import Locator, Medium
from claimstream.schemas.verdicts import (
    Correction,
    Coverage,
    Omission,
    SentenceVerdict,
    Tier,
    Words,
)

Side = Literal["supports", "refutes"]


class Pair(NamedTuple):
    """A question for a model: a source's words, and the sentence that is read against them."""

    premise: str
    hypothesis: str


class Entailment(BaseModel):
    """How likely a premise is to support or refute a hypothesis. The rest is neutral."""

    supports: float = 0.0
    refutes: float = 0.0

    @property
    def side(self) -> Side | None:
        """The one that is more likely than not."""
        return "supports" if self.supports > 0.5 else "refutes" if self.refutes > 0.5 else None


class Marks(Entailment):
    """A model's answer. A plain NLI model judges the whole sentence, and marks no word."""

    confirmed: list[float] = []
    """For each word of the hypothesis, the chance that the premise confirms it."""
    contradicted: list[float] = []
    """For each word of the hypothesis, the chance that the premise contradicts it."""
    rivals: list[float] = []
    """For each word of the premise, the chance that it is what contradicts the hypothesis."""


class Reading(Entailment):
    """What one source says of a sentence, or of a clause. Offsets are in the checked text."""

    confirmed: list[Words] = []
    lacks: list[str] = []
    """The names, figures and dates that the source does not account for."""
    correction: Correction | None = None
    """The words that are likeliest to be at fault. `refutes` says how likely."""


class Peer(BaseModel):
    """Another report of the story."""

    document_id: str
    version: int
    title: str
    text: str
    url: str | None
    source: str | None
    published_at: datetime | None
    tier: Tier = "unknown"
    credit: str | None = None
    locators: list[Locator] = []
    transcribed_from: Medium | None = None
    group: str
    """Names its independent source, which reports that depend on each other share."""


class Counterpart(Reading):
    """What one report says of one clause of the article."""

    start: int
    """The clause's place in the article."""
    quotes: list[str] = []
    """The report's sentences that have the confirmed words."""
    rival_quote: str | None = None
    """The report's sentence that has the correction's words."""
    rival: Words | None = None
    """Where in the report those words stand."""
    is_speech: bool = False
    """It shows that the words were said, and not that they are true."""


class Comparison(BaseModel):
    sentences: list[SentenceVerdict] = []
    compared_with: list[str] = []
    not_compared: str | None = None
    coverage: list[Coverage] = []
    omitted: list[Omission] = []
