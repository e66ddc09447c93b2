"""What is kept of comparing an article with its story. Internal."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from claimstream.schemas.locators import Locator, Medium
from claimstream.schemas.verdicts import Correction, SentenceVerdict, Tier

Relation = Literal["confirms", "quotes", "differs", "supersedes"]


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
    """The same for reports that are not independent of each other."""


class Counterpart(BaseModel):
    """What one report says of one clause of the article."""

    start: int
    """Of the clause, in the article."""
    relation: Relation
    """With `quotes`, it shows that the words were said, and not that they are true."""
    quotes: list[str]
    correction: Correction | None = None
    is_slight: bool = False
    """It counts only where a report has more of the clause's sentence."""
    is_borne_out: bool = False
    """The report would confirm the clause, were the correction made."""


class Comparison(BaseModel):
    sentences: list[SentenceVerdict] = []
    compared_with: list[str] = []
    not_compared: str | None = None
