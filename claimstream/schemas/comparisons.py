"""What is kept of comparing an article with its story. Internal."""

from datetime import datetime

from pydantic import BaseModel

from claimstream.schemas.locators import Locator, Medium
from claimstream.schemas.readings import Reading
from claimstream.schemas.verdicts import Coverage, Omission, SentenceVerdict, Tier, Words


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
